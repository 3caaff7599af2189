package io.lazyloop.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PacingTest {
  private static final long PERIOD = 200_000;
  private static final long LONG_AGO = 0;

  private final Pacing pacing = new Pacing(PERIOD);
  private long now = 1_000_000_000;
  private boolean paused;

  /** Polls, works for a tenth of a period, and returns whether the loop then pauses. */
  private boolean poll(int events, long theirLastNanos) {
    pacing.polled(now, paused);
    for (int event = 0; event < events; event++) {
      pacing.count(theirLastNanos);
    }
    now += PERIOD / 10;
    long pause = pacing.takePause(now);
    paused = pause > 0;
    assertThat(pause).isIn(0L, PERIOD - PERIOD / 10);
    now += pause;
    return paused;
  }

  @Test
  void aLoopThatKeepsUpNeverPauses() {
    for (int poll = 0; poll < 100; poll++) {
      assertThat(poll(3, LONG_AGO)).isFalse();
    }
  }

  @Test
  void peersThatAnswerAtOnceAreNotSlowedDown() {
    assertThat(poll(64, LONG_AGO)).isFalse();
    assertThat(poll(64, now - PERIOD)).isFalse();
  }

  @Test
  void oneBurstCostsNoPause() {
    for (int burst = 0; burst < 3; burst++) {
      assertThat(poll(64, LONG_AGO)).isFalse();
      assertThat(poll(1, LONG_AGO)).isFalse();
    }
  }

  @Test
  void burstsWithSleepsBetweenThemCostNoPause() {
    for (int burst = 0; burst < 3; burst++) {
      assertThat(poll(64, LONG_AGO)).isFalse();
      now += 10 * PERIOD;
    }
  }

  @Test
  void aFloodThatEndsCostsOnePause() {
    assertThat(poll(64, LONG_AGO)).isFalse();
    assertThat(poll(64, LONG_AGO)).isTrue();
    assertThat(poll(1, LONG_AGO)).isFalse();
    assertThat(poll(1, LONG_AGO)).isFalse();
  }

  @Test
  void pausesDoNotKeepThemselvesGoing() {
    assertThat(poll(20, LONG_AGO)).isFalse();
    int pauses = 0;
    while (pauses < 1000 && poll(20, LONG_AGO)) {
      pauses++;
    }
    assertThat(pauses).isEqualTo(Tuning.PAUSES_EARNED);
    assertThat(poll(8, LONG_AGO)).isFalse();
    assertThat(poll(20, LONG_AGO)).isTrue();
  }
}
