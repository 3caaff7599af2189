package io.lazyloop.agent.tool;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a load tool has printed. It knows how wrk, hey and ab give their figures. A figure that it
 * does not find is NaN.
 */
record LoadReport(String text) {
  private static final String NUMBER = "(\\d+(?:\\.\\d+)?)";
  private static final Pattern RATE =
      Pattern.compile("(?m)^\\s*Requests(?:/sec| per second):\\s*" + NUMBER);

  /** The figure of ab has no unit, and is in milliseconds. */
  private static final Pattern P99 =
      Pattern.compile("(?m)^\\s*99(?:\\.0+)?%+\\s+(?:in )?" + NUMBER + " ?(us|ms|s|secs|m|)\\s*$");

  private static final Pattern FAILURES =
      Pattern.compile(
          "(?m)^\\s*(Non-2xx|Socket errors:|Failed requests:\\s*[1-9]|Error distribution:|\\[[45]\\d\\d]\\s+\\d+ responses)");

  double perSecond() {
    Matcher rate = RATE.matcher(text);
    return rate.find() ? Double.parseDouble(rate.group(1)) : Double.NaN;
  }

  double p99Millis() {
    Matcher p99 = P99.matcher(text);
    if (!p99.find()) {
      return Double.NaN;
    }
    double unitMillis =
        switch (p99.group(2)) {
          case "us" -> 0.001;
          case "s", "secs" -> 1000;
          case "m" -> 60_000;
          default -> 1;
        };
    return Double.parseDouble(p99.group(1)) * unitMillis;
  }

  boolean hasFailures() {
    return FAILURES.matcher(text).find();
  }
}
