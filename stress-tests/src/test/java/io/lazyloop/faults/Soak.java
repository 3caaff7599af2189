package io.lazyloop.faults;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** A long storm with every fault, after which the JVM must hold no more than before. */
final class Soak {
  /** Long enough for spare carriers to retire. */
  private static final Duration SHORT_REST = Duration.ofSeconds(7);

  /** Long enough for the workers of offload pools too. */
  private static final Duration LONG_REST = Duration.ofSeconds(35);

  private static final Duration REPORT_INTERVAL = Duration.ofMinutes(1);

  private Soak() {}

  /** Arguments: a folder, a seed and seconds. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    long seed = Long.parseLong(arguments[1]);
    Duration left = Duration.ofSeconds(Long.parseLong(arguments[2]));
    boolean isShort = left.compareTo(REPORT_INTERVAL) < 0;
    Duration rest = isShort ? SHORT_REST : LONG_REST;
    String ignoredThreads = isShort ? "process reaper.*|lazyloop-offload.*" : "process reaper.*";
    List<Fault> faults = List.of(Fault.values());

    System.out.println("seed " + seed + "; warming up, and resting for " + rest.toSeconds() + " s");
    Storm.prepare(folder);
    Storm.blow(folder, ~seed, left.dividedBy(30), faults);
    Recovery.check();
    Thread.sleep(rest);
    Footprint start = Footprint.measure(ignoredThreads);
    System.out.println("start: " + start.summary());
    for (int storm = 1; left.isPositive(); storm++, left = left.minus(REPORT_INTERVAL)) {
      String totals =
          Storm.blow(folder, seed + storm, Collections.min(List.of(left, REPORT_INTERVAL)), faults);
      Recovery.check();
      System.out.println(
          "minute " + storm + ": " + totals + "; " + Footprint.measure(ignoredThreads).summary());
    }
    Footprint end = Footprint.measure(ignoredThreads);
    for (int second = 0; !end.isWithin(start) && second < 3 * rest.toSeconds(); second++) {
      Thread.sleep(1000);
      end = Footprint.measure(ignoredThreads);
    }
    System.out.println("end: " + end.summary());
    if (!end.isWithin(start)) {
      throw new AssertionError("the JVM holds more than it did\nstart: " + start + "\nend: " + end);
    }
    System.out.println("passed");
  }
}
