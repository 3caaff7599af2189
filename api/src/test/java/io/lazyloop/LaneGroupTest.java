package io.lazyloop;

import static io.lazyloop.LaneFixture.lane;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.lazyloop.AdmissionPolicy.Candidate;
import io.lazyloop.LaneFixture.Plug;
import java.util.Collections;
import java.util.Comparator;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LaneGroupTest {
  // Guarded by the one slot of the group under test.
  private final StringBuilder order = new StringBuilder();

  private void queue(Lane lane, int count) {
    for (int i = 0; i < count; i++) {
      lane.execute(() -> order.append(lane.name()));
    }
  }

  /** Queues a, b, b, a, b behind a plug, where b outranks a. */
  private String orderUnder(AdmissionPolicy policy) {
    LaneGroup group = new LaneGroup(1, policy);
    try (Lane a = Lane.builder("a").group(group).build();
        Lane b = Lane.builder("b").group(group).rank(1).build();
        Plug _ = Plug.in(a)) {
      queue(a, 1);
      queue(b, 2);
      queue(a, 1);
      queue(b, 1);
    }
    return order.toString();
  }

  @Test
  @Timeout(10)
  void aTaskLendsItsGroupSlotToALaneThatItCloses() throws Exception {
    LaneGroup group = new LaneGroup(1);
    try (Lane a = Lane.builder("a").group(group).build();
        Lane b = Lane.builder("b").group(group).build()) {
      Callable<Integer> closer =
          () -> {
            queue(b, 2);
            b.close();
            return group.stats().running();
          };
      assertThat(a.submit(closer).get()).as("slots held after the close").isOne();
    }
    assertThat(order).hasToString("bb");
  }

  @Test
  void fifoFollowsArrival() {
    assertThat(orderUnder(AdmissionPolicy.fifo())).isEqualTo("abbab");
  }

  @Test
  void strictPriorityFollowsRank() {
    assertThat(orderUnder(AdmissionPolicy.strictPriority())).isEqualTo("bbbaa");
  }

  @Test
  void aUsersPolicyDecides() {
    AdmissionPolicy longestQueue =
        lanes -> Collections.max(lanes, Comparator.comparingInt(Candidate::queued));
    assertThat(orderUnder(longestQueue)).isEqualTo("babab");
  }

  @Test
  void roundRobinServesAQuantumEach() {
    LaneGroup group = new LaneGroup(1);
    try (Lane a = Lane.builder("a").group(group).quantum(1).build();
        Lane b = Lane.builder("b").group(group).quantum(3).build();
        Plug _ = Plug.in(a)) {
      queue(a, 4);
      queue(b, 7);
    }
    assertThat(order).hasToString("abbbabbbaba");
  }

  @Test
  void aQuietLaneSavesCreditUpToItsBurst() {
    LaneGroup group = new LaneGroup(1);
    try (Lane b = Lane.builder("b").group(group).quantum(1).burst(3).build();
        Lane a = Lane.builder("a").group(group).quantum(1).build();
        Plug _ = Plug.in(a)) {
      queue(a, 6);
      a.execute(() -> queue(b, 5));
      queue(a, 3);
    }
    assertThat(order).hasToString("aaaaaa" + "bbb" + "ababa");
  }

  @Test
  void aLaneAtItsOwnLimitLeavesTheGroupsSlotsToOthers() throws Exception {
    LaneGroup group = new LaneGroup(1);
    try (Lane a = Lane.builder("a").group(group).limit(1).build();
        Lane b = Lane.builder("b").group(group).queueCapacity(0).build();
        Plug _ = Plug.in(a)) {
      queue(a, 1);
      CompletableFuture<Void> room = b.whenRoom();
      assertThat(room).isNotDone();
      group.setLimit(2);
      room.get();
      assertThat(b.submit(order::toString).get()).isEmpty();
    }
  }

  /** Shares are counted in admissions, so the machine's speed does not matter. */
  @ParameterizedTest
  @ValueSource(ints = {8, 24})
  void aFloodedLaneLeavesAnotherItsShare(int quantum) throws Exception {
    int total = 4000;
    LaneGroup group = new LaneGroup(4);
    AtomicInteger all = new AtomicInteger();
    AtomicInteger modestRuns = new AtomicInteger();
    try (Lane flooded = Lane.builder("flooded").group(group).queueCapacity(5 * total).build();
        Lane modest = Lane.builder("modest").group(group).quantum(quantum).build();
        Plug _ = Plug.in(flooded);
        Plug _ = Plug.in(flooded);
        Plug _ = Plug.in(flooded);
        Plug _ = Plug.in(flooded)) {
      while (flooded.tryExecute(all::incrementAndGet)) {}
      Runnable client =
          new Runnable() {
            @Override
            public void run() {
              if (all.incrementAndGet() <= total) {
                modestRuns.incrementAndGet();
                modest.execute(this);
              }
            }
          };
      for (int i = 0; i < 32; i++) {
        modest.execute(client);
      }
    }
    assertThat(modestRuns.get()).isCloseTo(total * quantum / (quantum + 8), withinPercentage(10));
  }
}
