package io.lazyloop;

import static io.lazyloop.LaneFixture.NOTHING;
import static io.lazyloop.LaneFixture.assertFailsWith;
import static io.lazyloop.LaneFixture.waitingPost;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.LaneFixture.Plug;
import io.lazyloop.LaneRejectedException.Reason;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** A lane whose deadline or time limit can get no thread. */
class LaneTimerFailureTest {
  private static final Duration SHORT = Duration.ofMillis(5);
  private static final Duration LONG = Duration.ofDays(1);

  /** Written by the test's thread. */
  private volatile boolean refusing = true;

  private LaneBuilder builder() {
    return Lane.builder("test")
        .timerStarter(
            start -> {
              if (refusing) {
                throw new OutOfMemoryError("unable to create native thread");
              }
              start.run();
            });
  }

  @Test
  void queuedAndWaitingWorkStillRuns() throws Exception {
    LaneGroup group = new LaneGroup(1);
    try (Lane other = Lane.builder("other").group(group).build();
        Lane lane = builder().group(group).queueCapacity(1).deadline(LONG).build()) {
      Future<Integer> queued;
      Future<Boolean> waiting;
      try (var _ = Plug.in(other)) {
        queued = lane.submit(() -> 1);
        waiting = waitingPost(lane, Priority.HIGH, NOTHING);
      }
      assertThat(queued.get()).isEqualTo(1);
      assertThat(waiting.get()).isTrue();
    }
  }

  @Test
  void theNextQueuedTaskStartsTheDeadlineForAll() {
    LaneGroup group = new LaneGroup(1);
    try (Lane other = Lane.builder("other").group(group).build();
        Lane lane = builder().group(group).deadline(SHORT).build();
        var _ = Plug.in(other)) {
      Future<?> unwatched = lane.submit(NOTHING);
      refusing = false;
      Future<?> watched = lane.submit(NOTHING);
      assertFailsWith(Reason.EXPIRED, unwatched);
      assertFailsWith(Reason.EXPIRED, watched);
    }
  }

  @Test
  void aTaskRunsAndTheNextStartsItsTimeLimit() {
    try (Lane lane = builder().timeLimit(SHORT).build();
        Plug stubborn = new Plug()) {
      Future<?> unwatched = lane.submit(stubborn);
      try (var _ = Plug.in(lane)) {
        refusing = false;
        lane.execute(NOTHING);
        assertThatThrownBy(unwatched::get).hasCauseInstanceOf(TimeoutException.class);
      }
    }
  }
}
