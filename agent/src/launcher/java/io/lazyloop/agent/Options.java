package io.lazyloop.agent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Reads the options. The agent's arguments win over system properties, and those over the
 * environment.
 */
final class Options {
  private static final String PROPERTY_PREFIX = "lazyloop.";
  private static final String VARIABLE_PREFIX = "LAZYLOOP_";

  /** A name that so few edits turn into an option's is taken for a misspelling of it. */
  private static final int MAX_TYPOS = 2;

  // Filled by the constructor. Values are as the user wrote them, and not yet checked.
  // An EnumMap would cost start-up time, because it finds the constants by reflection.
  private final Map<Option, String> values = new HashMap<>();
  private final Map<Option, String> sources = new HashMap<>();
  private final List<String> unknownArguments = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();

  Options(@Nullable String arguments, Properties properties, Map<String, String> environment) {
    for (Option option : Option.values()) {
      set(option.key, option.byDefault, "the defaults");
    }
    for (Map.Entry<String, String> variable : environment.entrySet()) {
      String name = variable.getKey();
      // An empty variable is the usual way to unset one in a container's configuration.
      if (name.startsWith(VARIABLE_PREFIX) && !variable.getValue().trim().isEmpty()) {
        String key = name.substring(VARIABLE_PREFIX.length()).replace('_', '-');
        setOrIgnore(key, variable.getValue(), name);
      }
    }
    for (String name : properties.stringPropertyNames()) {
      if (name.startsWith(PROPERTY_PREFIX)) {
        String key = name.substring(PROPERTY_PREFIX.length());
        setOrIgnore(key, properties.getProperty(name, ""), "-D" + name);
      }
    }
    for (String pair : arguments == null ? new String[0] : arguments.split(",", -1)) {
      int equals = pair.indexOf('=');
      String key = equals < 0 ? pair : pair.substring(0, equals);
      String value = equals < 0 ? "" : pair.substring(equals + 1);
      if (!pair.trim().isEmpty() && !set(key, value, "-javaagent")) {
        unknownArguments.add(key);
      }
    }
    if (!isStrict()) {
      for (String key : unknownArguments) {
        warnings.add("ignoring the " + describeUnknown(key));
      }
    }
  }

  /** Whether {@code enabled} is false, which must work whatever else is wrong. */
  boolean isSwitchedOff() {
    return asWritten(Option.ENABLED).equalsIgnoreCase("false");
  }

  String asWritten(Option option) {
    return values.getOrDefault(option, "").trim();
  }

  /** One line for each unknown argument, and each variable or property that looks misspelt. */
  List<String> warnings() {
    return warnings;
  }

  /**
   * Every option's value by its key.
   *
   * @throws IllegalArgumentException naming a bad value, or under {@code strict} an unknown
   *     argument, and the choices
   */
  Map<String, String> resolve() {
    Map<String, String> resolved = new HashMap<>();
    for (Option option : Option.values()) {
      String source = oneLine(sources.getOrDefault(option, ""));
      resolved.put(option.key, option.parse(values.getOrDefault(option, ""), source));
    }
    if (isStrict() && !unknownArguments.isEmpty()) {
      throw new IllegalArgumentException(describeUnknown(unknownArguments.get(0)));
    }
    return resolved;
  }

  private boolean isStrict() {
    return asWritten(Option.STRICT).equalsIgnoreCase("true");
  }

  private static String describeUnknown(String key) {
    List<String> keys = new ArrayList<>();
    for (Option option : Option.values()) {
      keys.add(option.key);
    }
    return "unknown option '"
        + oneLine(key)
        + "' in -javaagent: the options are "
        + String.join(", ", keys);
  }

  /** Returns false if there is no such option. */
  private boolean set(String key, String value, String source) {
    for (Option option : Option.values()) {
      if (option.key.equals(key.trim().toLowerCase(Locale.ROOT))) {
        values.put(option, value);
        sources.put(option, source);
        return true;
      }
    }
    return false;
  }

  /** Others use these prefixes too: Kubernetes sets LAZYLOOP_PORT for a service of that name. */
  private void setOrIgnore(String key, String value, String source) {
    if (set(key, value, source)) {
      return;
    }
    for (Option option : Option.values()) {
      if (isWithinEdits(key.toLowerCase(Locale.ROOT), option.key, MAX_TYPOS)) {
        warnings.add("ignoring " + oneLine(source) + ": did you mean the option " + option.key + "?");
        return;
      }
    }
  }

  /** Whether so many insertions, deletions or replacements can make the two equal. */
  private static boolean isWithinEdits(String one, String other, int edits) {
    if (edits < 0 || one.isEmpty() || other.isEmpty()) {
      return one.length() + other.length() <= edits;
    }
    String restOfOne = one.substring(1);
    String restOfOther = other.substring(1);
    return one.charAt(0) == other.charAt(0)
        ? isWithinEdits(restOfOne, restOfOther, edits)
        : isWithinEdits(restOfOne, restOfOther, edits - 1)
            || isWithinEdits(restOfOne, other, edits - 1)
            || isWithinEdits(one, restOfOther, edits - 1);
  }

  /** Keeps a user's text from adding lines, or terminal controls, to a message. */
  static String oneLine(String text) {
    StringBuilder line = new StringBuilder(text);
    for (int i = 0; i < line.length(); i++) {
      if (Character.isISOControl(line.charAt(i))) {
        line.setCharAt(i, ' ');
      }
    }
    return line.toString();
  }
}
