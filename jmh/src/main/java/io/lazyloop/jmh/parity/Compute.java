package io.lazyloop.jmh.parity;

import io.lazyloop.testkit.load.Work;
import java.time.Duration;

/** Computing that is counted in steps, so that a wait for a CPU does not shorten it. */
final class Compute {
  private static final long STEPS_PER_MILLI = stepsPerMilli();

  private Compute() {}

  static void micros(long micros) {
    Work.perform(micros * STEPS_PER_MILLI / 1000);
  }

  private static long stepsPerMilli() {
    Long given = Long.getLong(Program.STEPS_PROPERTY);
    return given != null ? given : Work.stepsIn(Duration.ofMillis(1));
  }
}
