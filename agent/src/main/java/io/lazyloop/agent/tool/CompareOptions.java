package io.lazyloop.agent.tool;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The command line of {@link Compare}.
 *
 * @param start the shell command that runs the service
 * @param load the shell command that loads it for a while, and ends
 * @param port where the service listens on loopback once it is ready
 * @param agentOptions what the agent gets besides {@code strict}
 * @param warmUp for how long the load is repeated before the run that counts
 * @param timeout the limit for the service's start, and for one run of the load
 */
record CompareOptions(
    String start,
    String load,
    int port,
    String agentOptions,
    int rounds,
    Duration warmUp,
    Duration timeout) {
  private static final Set<String> FLAGS =
      Set.of("--start", "--load", "--port", "--options", "--rounds", "--warm-up", "--timeout");
  private static final int DAY_SECONDS = 86_400;

  /** Throws {@link IllegalArgumentException} for a misuse. */
  static CompareOptions parse(List<String> arguments) {
    Map<String, String> given = new HashMap<>();
    for (int i = 0; i < arguments.size(); i += 2) {
      String flag = arguments.get(i);
      if (!FLAGS.contains(flag)) {
        throw new IllegalArgumentException(
            "compare does not take '" + flag + "'; put each command in quotes");
      } else if (i + 1 == arguments.size()) {
        throw new IllegalArgumentException(flag + " needs a value");
      } else if (given.put(flag, arguments.get(i + 1)) != null) {
        throw new IllegalArgumentException(flag + " is given twice");
      }
    }
    given.putIfAbsent("--rounds", "5");
    given.putIfAbsent("--warm-up", "30");
    given.putIfAbsent("--timeout", "300");
    return new CompareOptions(
        text(given, "--start"),
        text(given, "--load"),
        number(given, "--port", 1, 65_535),
        given.getOrDefault("--options", ""),
        number(given, "--rounds", 1, 1000),
        Duration.ofSeconds(number(given, "--warm-up", 0, DAY_SECONDS)),
        Duration.ofSeconds(number(given, "--timeout", 1, DAY_SECONDS)));
  }

  private static String text(Map<String, String> given, String flag) {
    String value = given.getOrDefault(flag, "");
    if (value.isBlank()) {
      throw new IllegalArgumentException("compare needs " + flag);
    }
    return value;
  }

  private static int number(Map<String, String> given, String flag, int least, int most) {
    String value = text(given, flag);
    int number = value.matches("[0-9]{1,9}") ? Integer.parseInt(value) : -1;
    if (number < least || number > most) {
      throw new IllegalArgumentException(
          flag + " takes a whole number from " + least + " to " + most + ", not '" + value + "'");
    }
    return number;
  }
}
