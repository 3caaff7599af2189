package io.lazyloop;

import static io.lazyloop.LaneFixture.NOTHING;
import static io.lazyloop.LaneFixture.assertFailsWith;
import static io.lazyloop.LaneFixture.assertRejected;
import static io.lazyloop.LaneFixture.awaitThat;
import static io.lazyloop.LaneFixture.inBackground;
import static io.lazyloop.LaneFixture.lane;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.LaneFixture.Plug;
import io.lazyloop.LaneRejectedException.Reason;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class LaneInlineTest {
  @Test
  void aPassHoldsASlotAndQueuesLikeATask() throws Exception {
    List<String> order = new CopyOnWriteArrayList<>();
    try (Lane lane = lane(1, 3);
        Slot _ = lane.enter()) {
      lane.execute(() -> order.add("before"));
      var _ =
          inBackground(
              () -> {
                try (Slot _ = lane.enter()) {
                  return order.add("inline");
                }
              });
      awaitThat(() -> lane.stats().queued() == 2);
      lane.execute(() -> order.add("after"));
      assertFailsWith(Reason.FULL, inBackground(lane::enter));
      assertThat(order).isEmpty();
    }
    assertThat(order).containsExactly("before", "inline", "after");
  }

  @Test
  void aHolderPassesAgainAndClosesOnlyOnce() throws Exception {
    try (Lane lane = lane(1, 0)) {
      Slot outer = lane.enter();
      lane.enter().close();
      assertThat(lane.stats().running()).isOne();
      assertThatThrownBy(CompletableFuture.runAsync(outer::close)::get)
          .hasCauseInstanceOf(WrongThreadException.class);
      outer.close();
      outer.close();
      assertThat(lane.stats())
          .extracting(LaneStats::running, LaneStats::completed)
          .containsExactly(0, 1L);
    }
  }

  @Test
  void aSlotReportsFailureForItsPassOrItsTask() throws Exception {
    try (Lane lane = lane(1, 0)) {
      try (Slot slot = lane.enter()) {
        slot.fail();
      }
      lane.submit(
              () -> {
                try (Slot nested = lane.enter()) {
                  nested.fail();
                }
                return true;
              })
          .get();
      try (Slot _ = lane.enter()) {
        Slot closed = lane.enter();
        closed.close();
        closed.fail();
      }
      assertThat(lane.stats())
          .extracting(LaneStats::failed, LaneStats::completed)
          .containsExactly(2L, 1L);
    }
  }

  @Test
  void anInterruptedPassLeavesTheQueue() {
    try (Lane lane = lane(1, 1);
        Plug _ = Plug.in(lane)) {
      Future<Slot> pass = inBackground(lane::enter);
      awaitThat(() -> lane.stats().queued() == 1);
      pass.cancel(true);
      awaitThat(() -> lane.stats().cancelled() == 1);
      assertThat(lane.stats().queued()).isZero();
    }
  }

  @Test
  void passesThroughOneGroupNestOnOneSlotAndCloseInAnyOrder() throws Exception {
    LaneGroup group = new LaneGroup(1);
    try (Lane a = Lane.builder("a").group(group).queueCapacity(0).build();
        Lane b = Lane.builder("b").group(group).build();
        Lane c = Lane.builder("c").group(group).build()) {
      try (Slot _ = a.enter()) {
        Slot middle = b.enter();
        Slot inner = c.enter();
        middle.close();
        assertThat(a.tryExecute(NOTHING)).isFalse();
        inner.close();
        assertThat(a.tryExecute(NOTHING)).isFalse();
      }
      assertThat(a.tryExecute(NOTHING)).isTrue();
    }
  }

  @Test
  void tryEnterNeverQueues() throws Exception {
    Lane lane = lane(1, 5);
    try (lane;
        Slot slot = lane.tryEnter()) {
      assertThat(slot).isNotNull();
      assertThat(lane.tryEnter()).as("the holder").isNotNull();
      assertThat(inBackground(lane::tryEnter).get()).isNull();
    }
    assertThat(lane.stats())
        .extracting(LaneStats::completed, LaneStats::rejected, LaneStats::delayed)
        .containsExactly(1L, 1L, 0L);
    assertRejected(Reason.CLOSED, lane::tryEnter);
  }

  @Test
  void tryEnterNestsOnTheCallersGroupSlotWithoutLendingIt() throws Exception {
    LaneGroup group = new LaneGroup(1);
    try (Lane a = Lane.builder("a").group(group).build();
        Lane b = Lane.builder("b").group(group).build();
        Slot _ = a.enter()) {
      try (Slot inner = b.tryEnter()) {
        assertThat(inner).isNotNull();
      }
      Future<?> queued = b.submit(NOTHING);
      assertThat(b.tryEnter()).as("it would overtake").isNull();
      assertThat(queued).isNotDone();
    }
  }

  @Test
  void aTimedPassLeavesTheQueueOrGetsItsSlot() throws Exception {
    try (Lane lane = lane(1, 1)) {
      Plug plug = Plug.in(lane);
      assertRejected(Reason.EXPIRED, () -> lane.enter(Duration.ofMillis(1)));
      assertRejected(Reason.EXPIRED, () -> lane.enter(Duration.ZERO));
      assertThat(lane.stats())
          .extracting(LaneStats::queued, LaneStats::expired)
          .containsExactly(0, 2L);
      plug.close();
      lane.enter(Duration.ofDays(1)).close();
    }
  }

  @Test
  void anAsyncSlotBelongsToNoThread() throws Exception {
    Lane lane = lane(1, 2);
    try (lane) {
      Slot first = lane.enterAsync().resultNow();
      assertThat(lane.tryEnter()).isNull();
      CompletableFuture<Slot> givenUp = lane.enterAsync();
      CompletableFuture<Slot> second = lane.enterAsync();
      assertRejected(Reason.FULL, lane::enterAsync);
      givenUp.cancel(false);
      assertThat(second).isNotDone();
      first.fail();
      CompletableFuture.runAsync(first::close).get();
      first.close();
      second.get().close();
    }
    assertThat(lane.stats())
        .extracting(LaneStats::completed, LaneStats::failed, LaneStats::cancelled)
        .containsExactly(1L, 1L, 1L);
  }

  @Test
  void aWaitForAnAsyncSlotExpires() {
    try (Lane lane = Lane.builder("test").limit(1).deadline(Duration.ofMillis(1)).build();
        Slot _ = lane.enterAsync().join()) {
      assertFailsWith(Reason.EXPIRED, lane.enterAsync());
    }
  }

  @Test
  void aSlotThatATaskLeavesOpenIsClosedAndReported() throws Exception {
    try (Reports reports = new Reports();
        Lane scarce = Lane.builder("scarce").limit(1).queueCapacity(0).build();
        Lane other = lane(1, 10);
        OffloadPool pool = OffloadPool.io("test").workers(1).build()) {
      Callable<Slot> leak = scarce::enter;
      other.submit(leak).get();
      assertThat(scarce.stats().running()).isZero();
      pool.call(leak::call);
      assertThat(scarce.stats().running()).isZero();

      Future<Slot> next;
      Plug plug = new Plug();
      try (Plug _ = Plug.in(other)) {
        other.execute(scarce::tryEnter);
        other.execute(() -> scarce.execute(plug));
        next = other.submit(leak);
      }
      assertFailsWith(Reason.FULL, next);
      assertRejected(Reason.FULL, () -> pool.call(leak::call));
      plug.close();
      assertThat(scarce.stats().failed()).isEqualTo(3);
      assertThat(reports.all)
          .extracting(Throwable::getMessage)
          .hasSize(3)
          .containsOnly("lane scarce: a task ended without closing its slot");
    }
  }
}
