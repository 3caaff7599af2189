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

  /** For the project's own tests; no user option starts like this. */
  private static final String INTERNAL_PREFIX = "lazyloop.internal.";

  private Options() {}

  /**
   * Every option's value by its key.
   *
   * @throws IllegalArgumentException naming the unknown key or the bad value, and the choices
   */
  static Map<String, String> resolve(
      @Nullable String arguments, Properties properties, Map<String, String> environment) {
    Map<String, String> values = new HashMap<>();
    for (Option option : Option.values()) {
      values.put(option.key, option.parse(option.byDefault, "the defaults"));
    }
    for (Map.Entry<String, String> variable : environment.entrySet()) {
      String name = variable.getKey();
      // An empty variable is the usual way to unset one in a container's configuration.
      if (name.startsWith(VARIABLE_PREFIX) && !variable.getValue().trim().isEmpty()) {
        set(
            values,
            name.substring(VARIABLE_PREFIX.length()).replace('_', '-'),
            variable.getValue(),
            name);
      }
    }
    for (String name : properties.stringPropertyNames()) {
      if (name.startsWith(PROPERTY_PREFIX) && !name.startsWith(INTERNAL_PREFIX)) {
        set(
            values,
            name.substring(PROPERTY_PREFIX.length()),
            properties.getProperty(name, ""),
            "-D" + name);
      }
    }
    for (String pair : arguments == null ? new String[0] : arguments.split(",", -1)) {
      int equals = pair.indexOf('=');
      if (!pair.trim().isEmpty()) {
        set(
            values,
            equals < 0 ? pair : pair.substring(0, equals),
            equals < 0 ? "" : pair.substring(equals + 1),
            "-javaagent");
      }
    }
    return values;
  }

  private static void set(Map<String, String> values, String key, String value, String source) {
    List<String> keys = new ArrayList<>();
    for (Option option : Option.values()) {
      if (option.key.equals(key.trim().toLowerCase(Locale.ROOT))) {
        values.put(option.key, option.parse(value, oneLine(source)));
        return;
      }
      keys.add(option.key);
    }
    throw new IllegalArgumentException(
        oneLine(
            "unknown option '"
                + key
                + "' in "
                + source
                + ": the options are "
                + String.join(", ", keys)));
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
