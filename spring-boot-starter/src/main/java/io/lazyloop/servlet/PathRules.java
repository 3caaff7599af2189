package io.lazyloop.servlet;

import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Finds the rule for a path. A pattern is a path, or a path and {@code /**} for it and all below.
 * An exact pattern wins, and then the longest.
 */
final class PathRules<T> {
  private static final String SUBTREE = "/**";

  private record Rule<T>(String path, boolean exact, T value) {
    boolean matches(String other) {
      return other.startsWith(path)
          && (other.length() == path.length() || (!exact && other.charAt(path.length()) == '/'));
    }
  }

  private final List<Rule<T>> rules;
  private final T otherwise;

  PathRules(Map<String, T> byPattern, T otherwise) {
    this.otherwise = otherwise;
    Comparator<Rule<T>> byExactness = Comparator.comparing(Rule::exact);
    rules =
        byPattern.entrySet().stream()
            .map(
                rule ->
                    new Rule<>(
                        pathOf(rule.getKey()), !rule.getKey().endsWith(SUBTREE), rule.getValue()))
            .sorted(byExactness.thenComparingInt(rule -> rule.path().length()).reversed())
            .toList();
  }

  /** Throws unless the pattern is valid. */
  static String pathOf(String pattern) {
    String path =
        pattern.endsWith(SUBTREE)
            ? pattern.substring(0, pattern.length() - SUBTREE.length())
            : pattern;
    if (!pattern.startsWith("/") || path.chars().anyMatch(letter -> "*?{".indexOf(letter) >= 0)) {
      throw new IllegalArgumentException(
          "a path pattern is /a/path or /a/path/**, not '" + pattern + "'");
    }
    return path;
  }

  T find(String path) {
    for (Rule<T> rule : rules) {
      if (rule.matches(path)) {
        return rule.value();
      }
    }
    return otherwise;
  }
}
