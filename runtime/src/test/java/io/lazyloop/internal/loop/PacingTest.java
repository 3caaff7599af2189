package io.lazyloop.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PacingTest {
  private static final long PERIOD = 200_000;
  private static final long WINDOW = 10_000_000;
  private static final int FAST = 100_000;

  private Pacing pacing = new Pacing(PERIOD, 0);
  private long now;

  /** Polls for some windows, and finds events from each connection in turn. */
  private void serve(int windows, int connections, int eventsPerSecond, int eventsPerPoll) {
    long[] last = new long[connections];
    int turn = 0;
    for (long end = now + windows * WINDOW; now < end; ) {
      now += eventsPerPoll * 1_000_000_000L / eventsPerSecond;
      pacing.polled(now);
      for (int event = 0; event < eventsPerPoll; event++, turn++) {
        last[turn % connections] = pacing.count(last[turn % connections]);
      }
    }
  }

  private void serveQueues() {
    serve(5, 256, FAST, 5);
  }

  @Test
  void aLoopAtWhichRequestsQueueWaitsOutItsPeriod() {
    serveQueues();
    assertThat(pacing.pauseNanos(now + 30_000)).isEqualTo(PERIOD - 30_000);
  }

  @Test
  void aTurnThatFilledThePeriodIsFollowedByNoPause() {
    serveQueues();
    assertThat(pacing.pauseNanos(now + PERIOD - 1_000)).isZero();
    assertThat(pacing.pauseNanos(now + 2 * PERIOD)).isZero();
  }

  @Test
  void aPollThatFoundNothingIsFollowedByNoPause() {
    serveQueues();
    pacing.polled(++now);
    assertThat(pacing.pauseNanos(now)).isZero();
  }

  @Test
  void aPollThatMayHaveLeftEventsBehindIsFollowedByNoPause() {
    serve(5, 1_000, FAST, 64);
    assertThat(pacing.pauseNanos(now)).isZero();
  }

  @Test
  void theQueueAfterAHiccupStartsNoPauses() {
    serve(5, 256, FAST, 1);
    serve(1, 256, FAST, 20);
    for (int window = 0; window < 3; window++) {
      serve(1, 256, FAST, 1);
      assertThat(pacing.pauseNanos(now)).isZero();
    }
  }

  @Test
  void aLightLoadNeverWaits() {
    serve(5, 256, 40_000, 5);
    assertThat(pacing.pauseNanos(now)).isZero();
  }

  @Test
  void aLoopThatKeepsUpNeverWaits() {
    serve(5, 256, FAST, 2);
    assertThat(pacing.pauseNanos(now)).isZero();
  }

  @Test
  void peersThatAnswerAtOnceNeverWait() {
    serve(5, 32, FAST, 5);
    assertThat(pacing.pauseNanos(now)).isZero();
  }

  @Test
  void itStopsWhenAConversationBegins() {
    serveQueues();
    serve(2, 1, FAST, 1);
    assertThat(pacing.pauseNanos(now)).isZero();
  }

  @Test
  void theQueuesThatItsOwnPausesMakeDoNotKeepItGoing() {
    serveQueues();
    long start = now;
    long[] last = new long[256];
    int turn = 0;
    // Evenly spaced requests, which queue only behind a pause.
    for (int unpaced = 0; unpaced < 3 * FAST / 100; ) {
      assertThat(now - start).isLessThan(30 * WINDOW);
      int events = pacing.pauseNanos(now) > 0 ? 15 : 1;
      unpaced = events == 1 ? unpaced + 1 : 0;
      now += events * 1_000_000_000L / FAST;
      pacing.polled(now);
      for (int event = 0; event < events; event++, turn++) {
        last[turn % last.length] = pacing.count(last[turn % last.length]);
      }
    }
  }

  @Test
  void theFirstRequestAfterALullDoesNotWait() {
    serveQueues();
    now += 3 * WINDOW;
    pacing.polled(now);
    pacing.count(0);
    assertThat(pacing.pauseNanos(now)).isZero();
  }

  @Test
  void withNoPeriodItNeverWaits() {
    pacing = new Pacing(0, 0);
    serveQueues();
    assertThat(pacing.pauseNanos(now)).isZero();
  }
}
