package io.lazyloop.agent;

import java.util.LinkedHashSet;
import java.util.Set;

/** Checks a value of the {@code threads} option, such as {@code com.acme:-com.acme.jni}. */
final class ThreadPatterns {
  private ThreadPatterns() {}

  /** The patterns without spaces and wildcards, or nothing if they are bad or select nothing. */
  static String parse(String text) {
    Set<String> patterns = new LinkedHashSet<>();
    boolean selects = false;
    for (String typed : text.split(":", -1)) {
      String pattern = typed.trim();
      boolean excluded = pattern.startsWith("-");
      String name = pattern.substring(excluded ? 1 : 0);
      if (name.endsWith(".*") || name.endsWith(".**")) {
        name = name.substring(0, name.lastIndexOf('.'));
      }
      if (name.equalsIgnoreCase("all") && !excluded) {
        name = "all";
      } else if (!isName(name) || patterns.contains(excluded ? name : "-".concat(name))) {
        return "";
      }
      patterns.add(excluded ? "-".concat(name) : name);
      selects |= !excluded;
    }
    return selects ? String.join(":", patterns) : "";
  }

  /** A word that looks like a switch is a mistake, and would silently select nothing. */
  private static boolean isName(String name) {
    for (String word : new String[] {"all", "off", "on", "none", "true", "false", "yes"}) {
      if (name.equalsIgnoreCase(word)) {
        return false;
      }
    }
    for (String part : name.split("\\.", -1)) {
      if (part.isEmpty() || !Character.isJavaIdentifierStart(part.codePointAt(0))) {
        return false;
      }
      for (int point : part.codePoints().toArray()) {
        if (!Character.isJavaIdentifierPart(point) || Character.isIdentifierIgnorable(point)) {
          return false;
        }
      }
    }
    return true;
  }
}
