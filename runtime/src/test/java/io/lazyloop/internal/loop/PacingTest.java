package io.lazyloop.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PacingTest {
  private static final long PERIOD = 150_000;
  private static final long WINDOW = 10_000_000;

  private Pacing pacing = new Pacing(PERIOD, 0);
  private long now;

  /** Polls for two windows, and finds one event each time, from each connection in turn. */
  private void serve(int connections, int eventsPerSecond) {
    long[] last = new long[connections];
    for (long end = now + 2 * WINDOW, turn = 0; now < end; turn++) {
      now += 1_000_000_000L / eventsPerSecond;
      pacing.polled(now);
      int connection = (int) (turn % connections);
      last[connection] = pacing.count(last[connection]);
    }
  }

  @Test
  void aLoopWithManyBusyConnectionsWaitsOutItsPeriod() {
    serve(256, 100_000);
    assertThat(pacing.pauseNanos(now + 30_000)).isEqualTo(PERIOD - 30_000);
  }

  @Test
  void aTurnThatFilledThePeriodIsFollowedByNoPause() {
    serve(256, 100_000);
    assertThat(pacing.pauseNanos(now + PERIOD - 1_000)).isZero();
    assertThat(pacing.pauseNanos(now + 2 * PERIOD)).isZero();
  }

  @Test
  void aPollThatFoundNothingIsFollowedByNoPause() {
    serve(256, 100_000);
    pacing.polled(++now);
    assertThat(pacing.pauseNanos(now)).isZero();
  }

  @Test
  void aLightLoadNeverWaits() {
    serve(256, 40_000);
    assertThat(pacing.pauseNanos(now)).isZero();
  }

  @Test
  void peersThatAnswerAtOnceNeverWait() {
    serve(32, 100_000);
    assertThat(pacing.pauseNanos(now)).isZero();
  }

  @Test
  void itStopsWhenAConversationBegins() {
    serve(256, 100_000);
    serve(1, 100_000);
    assertThat(pacing.pauseNanos(now)).isZero();
  }

  @Test
  void theFirstRequestAfterALullDoesNotWait() {
    serve(256, 100_000);
    now += 3 * WINDOW;
    pacing.polled(now);
    pacing.count(0);
    assertThat(pacing.pauseNanos(now)).isZero();
  }

  @Test
  void withNoPeriodItNeverWaits() {
    pacing = new Pacing(0, 0);
    serve(256, 100_000);
    assertThat(pacing.pauseNanos(now)).isZero();
  }
}
