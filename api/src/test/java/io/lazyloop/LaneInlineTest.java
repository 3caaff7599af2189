package io.lazyloop;

import static io.lazyloop.LaneFixture.NOTHING;
import static io.lazyloop.LaneFixture.assertFailsWith;
import static io.lazyloop.LaneFixture.awaitThat;
import static io.lazyloop.LaneFixture.inBackground;
import static io.lazyloop.LaneFixture.lane;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.LaneFixture.Plug;
import io.lazyloop.LaneRejectedException.Reason;
import java.util.List;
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
}
