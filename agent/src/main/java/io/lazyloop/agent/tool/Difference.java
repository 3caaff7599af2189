package io.lazyloop.agent.tool;

import io.lazyloop.testkit.Series;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** Says whether two sides differ by more than their rounds do among themselves. */
final class Difference {
  /** Student's t for 95%, from one degree of freedom on. The last is on the safe side for more. */
  private static final double[] T = {12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23};

  private Difference() {}

  /**
   * Judges the rounds' own ratios, in which the machine's drift cancels out, by a paired t-test on
   * their logarithms.
   */
  static String describe(Series stock, Series lazyloop) {
    double[] logs = lazyloop.dividedBy(stock).stream().map(Math::log).toArray();
    double mean = DoubleStream.of(logs).average().orElseThrow();
    if (!Double.isFinite(mean)) {
      return "too small to compare";
    }
    String change = percent(mean);
    if (logs.length == 1) {
      return change + ", but one round cannot show the noise";
    }
    double variance =
        DoubleStream.of(logs).map(log -> (log - mean) * (log - mean)).sum() / (logs.length - 1);
    double margin = T[Math.min(logs.length - 1, T.length) - 1] * Math.sqrt(variance / logs.length);
    String range = " (" + percent(mean - margin) + " to " + percent(mean + margin) + ")";
    return change
        + range
        + (Math.abs(mean) <= margin ? ", within the noise" : mean < 0 ? ", lower" : ", higher");
  }

  private static String percent(double logOfRatio) {
    return String.format(Locale.ROOT, "%+d%%", Math.round(100 * Math.expm1(logOfRatio)));
  }
}
