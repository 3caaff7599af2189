package io.lazyloop;

import static io.lazyloop.LaneFixture.NOTHING;
import static io.lazyloop.LaneFixture.assertFailsWith;
import static io.lazyloop.LaneFixture.awaitThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.lazyloop.LaneFixture.Plug;
import io.lazyloop.LaneRejectedException.Reason;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** Without the agent, only the wait in the lane's own queue counts. */
class LaneSheddingTest {
  private static Lane lane(String name) {
    return Lane.builder(name)
        .limit(1)
        .queueCapacity(1 << 20)
        .targetDelay(Duration.ofMillis(10))
        .build();
  }

  @Test
  void refusesAStandingQueueAndLogsItsBeginningAndEnd() throws Exception {
    List<String> lines = new CopyOnWriteArrayList<>();
    Logger logger = Logger.getLogger("io.lazyloop");
    logger.setFilter(
        line -> !line.getMessage().contains("lane standing") || !lines.add(line.getMessage()));
    try (Lane lane = lane("standing")) {
      try (var _ = Plug.in(lane)) {
        Future<?> first = lane.submit(NOTHING);
        awaitThat(() -> lane.submit(NOTHING).isDone() || first.isDone());
        assertFailsWith(Reason.EXPIRED, first);
      }
      awaitThat(() -> lines.size() == 2);
      assertThat(lane.submit(() -> "served").get()).isEqualTo("served");
    } finally {
      logger.setFilter(null);
    }
    assertThat(lines)
        .satisfiesExactly(
            line -> assertThat(line).contains("is overloaded"),
            line -> assertThat(line).contains("has recovered"));
  }

  @Test
  void aLoneWaitOverTheTargetIsNoOverload() throws Exception {
    try (Lane lane = lane("lone")) {
      Future<String> late;
      try (var _ = Plug.in(lane)) {
        late = lane.submit(() -> "served");
        Thread.sleep(100);
      }
      assertThat(late.get()).isEqualTo("served");
    }
  }

  @Test
  void aReportedOverloadNeedsNoStandingQueue() throws Exception {
    try (Lane lane = lane("reported");
        var _ = Plug.in(lane)) {
      Future<String> late = lane.submit(() -> "served");
      Thread.sleep(100);
      lane.reportOverload();
      assertFailsWith(Reason.EXPIRED, late);
    }
  }

  @Test
  void onlyALaneWithATargetTakesAReport() {
    try (Lane lane = Lane.builder("plain").build()) {
      assertThatIllegalStateException()
          .isThrownBy(lane::reportOverload)
          .withMessage("lane plain has no target delay");
    }
  }

  @Test
  void theTargetMustBePositive() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Lane.builder("test").targetDelay(Duration.ZERO))
        .withMessageContaining("targetDelay");
  }
}
