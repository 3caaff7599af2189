package io.lazyloop.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CoreGaugeTest {
  private static final int LOOPS = 8;

  private final CoreGauge gauge = new CoreGauge(LOOPS, 0);
  private long now;
  private long availableNanos;

  /** Lets a window pass in which so many cores were available, and returns the loops with one. */
  private int after(double cores, int computingOffLoops) {
    now += Tuning.CORE_WINDOW_NANOS;
    availableNanos += (long) (cores * Tuning.CORE_WINDOW_NANOS);
    gauge.read(cores < 0 ? -1 : availableNanos, now);
    gauge.update(computingOffLoops);
    return (int) IntStream.range(0, LOOPS).filter(gauge::hasCoreFor).count();
  }

  @Test
  void itCountsWhatOthersLeave() {
    assertThat(after(1, 0)).as("with one reading").isEqualTo(LOOPS);
    assertThat(after(2.4, 0)).isEqualTo(2);
    assertThat(after(2.6, 0)).isEqualTo(3);
    assertThat(after(0, 0)).isEqualTo(1);
    assertThat(after(8, 3)).isEqualTo(5);
    assertThat(after(64, 3)).as("on a larger machine").isEqualTo(LOOPS);
    assertThat(after(-1, 3)).as("unknown").isEqualTo(LOOPS);
  }

  /** No core ever idles, so all that is available is what the loops are allowed to use. */
  @Test
  void itFindsCoresWhoseUsersWouldGiveWay() {
    after(1, 0);
    int cores = after(1, 0);
    assertThat(cores).isOne();
    for (int window = 0; window < Tuning.WINDOWS_PER_TRIAL; window++) {
      cores = after(cores, 0);
    }
    assertThat(cores).isEqualTo(LOOPS);
  }
}
