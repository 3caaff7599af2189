package io.lazyloop.agent.conversion;

import java.util.HashMap;
import java.util.Map;

/** The code whose threads become green: the value of the {@code threads} option. */
final class Selection {
  /** Filled by the constructor: whether each named package or class is in or out. */
  private final Map<String, Boolean> patterns = new HashMap<>();

  private final boolean subclasses;

  /** Takes a value that the launcher has checked. */
  Selection(String option) {
    for (String pattern : option.split(":", -1)) {
      boolean excluded = pattern.startsWith("-");
      patterns.put(pattern.equals("all") ? "" : pattern.substring(excluded ? 1 : 0), !excluded);
    }
    subclasses = patterns.getOrDefault("subclasses", true);
  }

  /** Whether instances of the selected subclasses of {@code Thread} are converted too. */
  boolean includesSubclasses() {
    return subclasses;
  }

  /** Whether no code is left out. */
  boolean includesAll() {
    return patterns.containsKey("")
        && patterns.entrySet().stream()
            .allMatch(pattern -> pattern.getValue() || pattern.getKey().equals("subclasses"));
  }

  boolean includes(String className) {
    return patterns.getOrDefault(patternFor(className), false);
  }

  /** Whether a minus leaves the class out, which is more than that nothing includes it. */
  boolean excludes(String className) {
    return !patterns.getOrDefault(patternFor(className), true);
  }

  /** The longest pattern that is the class, or a class or package around it. */
  private String patternFor(String className) {
    String name = className;
    while (!name.isEmpty() && !patterns.containsKey(name)) {
      int end = Math.max(name.lastIndexOf('.'), name.lastIndexOf('$'));
      name = name.substring(0, Math.max(end, 0));
    }
    return name;
  }
}
