package io.lazyloop;

import static io.lazyloop.LaneFixture.NOTHING;
import static io.lazyloop.LaneFixture.awaitThat;
import static io.lazyloop.LaneFixture.lane;
import static io.lazyloop.LaneFixture.unchecked;
import static io.lazyloop.LaneFixture.waitingPost;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.LaneFixture.Plug;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LaneBandTest {
  private static Lane banded(int limit, int capacity) {
    return Lane.builder("test").limit(limit).queueCapacity(capacity).quotas(10, 20, 70).build();
  }

  private static int fill(Entrance band, Runnable task) {
    int accepted = 0;
    while (band.tryExecute(task)) {
      accepted++;
    }
    return accepted;
  }

  @Test
  void quotasAreCumulativeAndTheHighestRunsFirst() {
    List<Priority> order = new CopyOnWriteArrayList<>();
    try (Lane lane = banded(1, 100);
        Plug _ = Plug.in(lane)) {
      assertThat(fill(lane.band(Priority.LOW), () -> order.add(Priority.LOW))).isEqualTo(10);
      assertThat(fill(lane.band(Priority.MEDIUM), () -> order.add(Priority.MEDIUM))).isEqualTo(20);
      assertThat(fill(lane, () -> order.add(Priority.HIGH))).isEqualTo(70);
      assertThat(lane.stats())
          .extracting(LaneStats::lowQuotaPosts, LaneStats::mediumQuotaPosts, LaneStats::fullPosts)
          .containsExactly(1L, 1L, 1L);
    }
    assertThat(order).hasSize(100).isSortedAccordingTo(Collections.reverseOrder());
  }

  @Test
  void aHigherBandMayTakeTheLowerSharesButNotTheReverse() {
    try (Lane lane = banded(1, 100);
        Plug _ = Plug.in(lane)) {
      assertThat(fill(lane.band(Priority.MEDIUM), NOTHING)).isEqualTo(30);
      assertThat(fill(lane.band(Priority.LOW), NOTHING)).isZero();
    }
    try (Lane lane = banded(1, 100);
        Plug _ = Plug.in(lane)) {
      assertThat(fill(lane, NOTHING)).isEqualTo(100);
      assertThat(fill(lane.band(Priority.MEDIUM), NOTHING)).isZero();
    }
  }

  @Test
  void aPostOverQuotaWaitsUntilTheQuotaGrows() throws Exception {
    try (Lane lane = banded(1, 5);
        Plug _ = Plug.in(lane)) {
      assertThat(fill(lane.band(Priority.LOW), NOTHING)).as("10%% of 5 is not nothing").isOne();
      Future<Boolean> post = waitingPost(lane, Priority.LOW, NOTHING);
      lane.setQuotas(new Quotas(40, 0, 60));
      assertThat(post.get()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 10})
  void tasksThatPostToTheirOwnFullLaneFinish(int capacity) throws Exception {
    AtomicInteger leaves = new AtomicInteger();
    try (Lane lane = banded(2, capacity)) {
      Runnable middle = unchecked(() -> postTen(lane, leaves::incrementAndGet));
      postTen(
          lane.band(Priority.LOW), unchecked(() -> postTen(lane.band(Priority.MEDIUM), middle)));
    }
    assertThat(leaves).hasValue(1000);
  }

  @Test
  void tasksThatPostAcrossAFullGroupFinish() throws Exception {
    AtomicInteger leaves = new AtomicInteger();
    LaneGroup group = new LaneGroup(1);
    try (Lane second = Lane.builder("second").group(group).queueCapacity(0).build();
        Lane first = Lane.builder("first").group(group).build()) {
      postTen(first, unchecked(() -> postTen(second, leaves::incrementAndGet)));
    }
    assertThat(leaves).hasValue(100);
  }

  @Test
  void aTaskThatLentItsSlotResumesOnlyWithOneAndAheadOfTheQueue() throws Exception {
    List<String> order = new CopyOnWriteArrayList<>();
    Plug borrower = new Plug();
    try (Lane lane = lane(1, 1);
        borrower) {
      lane.execute(
          unchecked(
              () -> {
                lane.post(borrower);
                lane.post(() -> order.add("posted"));
                order.add("resumed");
              }));
      awaitThat(() -> lane.stats().accepted() == 3);
      Thread.sleep(20);
      assertThat(order).isEmpty();
    }
    assertThat(order).containsExactly("resumed", "posted");
  }

  private static void postTen(Entrance band, Runnable task) throws InterruptedException {
    for (int i = 0; i < 10; i++) {
      band.post(task);
    }
  }
}
