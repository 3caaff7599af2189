package io.lazyloop.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CpuProgressTest {
  private static final long MILLI = 1_000_000;

  private final CpuProgress progress = new CpuProgress();

  @Test
  void aCarrierThatSharesItsCoreWithFiveOthersNeverLooksBlocked() {
    for (long millis = 0; millis < 500; millis++) {
      long cpuMillis = 1 + 4 * (millis / 24);
      assertThat(progress.ranLately(cpuMillis * MILLI, millis * MILLI)).isTrue();
    }
  }

  @Test
  void aClockThatStandsStillShowsABlockedCarrierUntilItMoves() {
    assertThat(progress.ranLately(MILLI, 0)).isTrue();
    assertThat(progress.ranLately(MILLI, 40 * MILLI)).isFalse();
    assertThat(progress.ranLately(2 * MILLI, 41 * MILLI)).isTrue();
  }

  @Test
  void aClockThatCannotBeReadShowsNothing() {
    assertThat(progress.ranLately(-1, 0)).isFalse();
  }
}
