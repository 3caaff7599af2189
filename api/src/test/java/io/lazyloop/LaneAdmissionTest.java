package io.lazyloop;

import static io.lazyloop.LaneFixture.NOTHING;
import static io.lazyloop.LaneFixture.assertRejected;
import static io.lazyloop.LaneFixture.awaitThat;
import static io.lazyloop.LaneFixture.lane;
import static io.lazyloop.LaneFixture.unchecked;
import static io.lazyloop.LaneFixture.waitingPost;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.LaneFixture.Plug;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.internal.link.AgentLink;
import io.lazyloop.internal.link.LibraryStats;
import io.lazyloop.internal.link.Registry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LaneAdmissionTest {
  private final List<Integer> order = new CopyOnWriteArrayList<>();

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 5})
  void holdsExactlyItsLimitAndItsQueue(int capacity) {
    try (Lane lane = lane(2, capacity);
        Plug _ = Plug.in(lane);
        Plug _ = Plug.in(lane)) {
      for (int i = 0; i < capacity; i++) {
        lane.execute(NOTHING);
      }
      assertThat(lane.tryExecute(NOTHING)).isFalse();
      assertThatThrownBy(() -> lane.execute(NOTHING)).hasMessage("lane test: delay queue full");
      assertThat(lane.stats())
          .extracting(
              LaneStats::running, LaneStats::queued, LaneStats::rejected, LaneStats::fullPosts)
          .containsExactly(2, capacity, 2L, 2L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void queuedAndWaitingWorkStartsInOrder(int capacity) {
    try (Lane lane = lane(1, capacity)) {
      try (Plug _ = Plug.in(lane)) {
        for (int i = 0; i < 6; i++) {
          int number = i;
          if (i < capacity) {
            lane.execute(() -> order.add(number));
          } else {
            var _ = waitingPost(lane, Priority.HIGH, () -> order.add(number));
          }
        }
      }
      awaitThat(() -> lane.tryExecute(() -> order.add(6)));
    }
    assertThat(order).containsExactly(0, 1, 2, 3, 4, 5, 6);
  }

  @Test
  void aPostThatGivesUpNeverRuns() throws Exception {
    try (Lane lane = lane(1, 0);
        Plug _ = Plug.in(lane)) {
      assertThat(lane.post(() -> order.add(1), Duration.ofMillis(5))).isFalse();
      assertThat(lane.post(() -> order.add(2), Duration.ofDays(-1))).isFalse();
      assertRejected(
          Reason.FULL, () -> lane.submitWaiting(() -> order.add(3), Duration.ofNanos(1)).join());

      Thread poster = Thread.currentThread();
      Thread.startVirtualThread(
          () -> {
            awaitThat(() -> lane.stats().waiting() == 1);
            poster.interrupt();
          });
      assertThatThrownBy(() -> lane.post(() -> order.add(4)))
          .isInstanceOf(InterruptedException.class);
      assertThat(Thread.interrupted()).isFalse();
      assertThat(lane.stats().waiting()).isZero();
    }
    assertThat(order).isEmpty();
  }

  @Test
  void settingsChangeWhileItRuns() throws Exception {
    try (Lane lane = lane(1, 0);
        Plug _ = Plug.in(lane)) {
      Future<Boolean> post = waitingPost(lane, Priority.HIGH, () -> order.add(1));
      lane.setQueueCapacity(1);
      assertThat(post.get()).isTrue();
      lane.setQueueCapacity(0);
      assertThat(lane.stats().queued()).isOne();

      lane.setLimit(2);
      awaitThat(() -> lane.stats().completed() == 1);
      lane.setLimit(1);
      assertThat(lane.tryExecute(NOTHING)).isFalse();
    }
    assertThat(order).containsExactly(1);
  }

  @Test
  void tellsAPausedProducerOfRoom() throws Exception {
    try (Lane lane = lane(1, 0)) {
      assertThat(lane.whenRoom()).isDone();
      CompletableFuture<Void> room;
      try (Plug _ = Plug.in(lane)) {
        room = lane.whenRoom();
        lane.whenRoom().cancel(true);
        assertThat(room).isNotDone();
      }
      room.get();
      try (Plug _ = Plug.in(lane)) {
        room = lane.whenRoom();
        lane.shutdown();
        room.get();
      }
    }
  }

  @Test
  void followUpsPassAFullLane() throws Exception {
    try (Lane lane = lane(1, 0);
        Plug _ = Plug.in(lane)) {
      CountDownLatch together = new CountDownLatch(3);
      for (int i = 0; i < 3; i++) {
        lane.followUp(
            unchecked(
                () -> {
                  together.countDown();
                  together.await();
                }));
      }
      together.await();
      assertThat(lane.stats().running()).isOne();
    }
  }

  @Test
  void countsWhatTheTunerWatches() {
    Lane lane = lane(1, 1);
    try (lane;
        Plug _ = Plug.in(lane)) {
      lane.execute(NOTHING);
      assertThat(lane.tryExecute(NOTHING)).isFalse();
    }
    assertThat(lane.stats())
        .extracting(
            LaneStats::accepted,
            LaneStats::delayed,
            LaneStats::completed,
            LaneStats::fullPosts,
            LaneStats::emptyPolls)
        .containsExactly(2L, 1L, 2L, 1L, 1L);
  }

  @Test
  void aLimitPerLoopScalesWithTheLoops() {
    try (Lane lane = Lane.builder("test").limitPerLoop(3).build()) {
      assertThat(lane.stats().limit()).isEqualTo(3 * AgentLink.loops());
    }
  }

  @Test
  void namesABadSetting() {
    LaneBuilder builder = Lane.builder("test");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.limit(0))
        .withMessage("limit must be at least 1: 0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.queueCapacity(-1))
        .withMessageContaining("queueCapacity");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.deadline(Duration.ZERO))
        .withMessageContaining("deadline");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.quotas(10, 30, 100))
        .withMessageContaining("add up to 100");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.group(new LaneGroup(1)).quantum(9).burst(8).build())
        .withMessageContaining("burst");
  }

  @Test
  void isListedForMetricsUntilItTerminatesOrIsCollected() {
    try (Lane _ = Lane.builder("listed").build()) {
      assertThat(isListed("listed")).isTrue();
    }
    assertThat(isListed("listed")).isFalse();

    Lane.builder("abandoned").build().execute(NOTHING);
    awaitThat(
        () -> {
          System.gc();
          return !isListed("abandoned");
        });
  }

  private static boolean isListed(String name) {
    return LibraryStats.from(Registry.SOURCE.get()).lanes().stream()
        .anyMatch(lane -> lane.name().equals(name));
  }
}
