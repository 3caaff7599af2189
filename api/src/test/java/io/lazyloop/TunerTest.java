package io.lazyloop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.Tuner.Decision;
import io.lazyloop.internal.tuner.TunedLane;
import io.lazyloop.internal.tuner.TunerTarget;
import io.lazyloop.internal.tuner.TunerTarget.Growth;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/**
 * The tuner's wiring to real lanes and pools. Its reasoning is in {@link TunerSearchTest} and
 * {@link TunerProtectionTest}.
 */
class TunerTest {
  private static final Tuner.Builder UP_TO_FOUR =
      Tuner.between(1, 4).interval(Duration.ofMillis(5));

  private static int nap() throws InterruptedException {
    Thread.sleep(1);
    return 0;
  }

  /** Keeps more callers waiting than there can be slots, until the tuner has added some. */
  private static Decision firstRise(Tuner tuner, Callable<?> request) throws InterruptedException {
    AtomicBoolean stop = new AtomicBoolean();
    try (tuner;
        ExecutorService callers = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < 16; i++) {
        var _ =
            callers.submit(
                () -> {
                  while (!stop.get()) {
                    request.call();
                  }
                  return null;
                });
      }
      try {
        while (tuner.decisions().isEmpty()) {
          Thread.sleep(5);
        }
      } finally {
        stop.set(true);
      }
    }
    return tuner.decisions().getFirst();
  }

  @Test
  void raisesALanesLimit() throws Exception {
    try (Lane lane = Lane.builder("tuned").limit(1).build()) {
      Tuner tuner = UP_TO_FOUR.start(lane);
      assertThat(firstRise(tuner, () -> lane.submit(TunerTest::nap).get()).to()).isEqualTo(2);
      assertThat(lane.stats().limit()).isEqualTo(tuner.decisions().getLast().to());
    }
  }

  @Test
  void raisesAGroupsLimit() throws Exception {
    LaneGroup group = new LaneGroup(1);
    try (Lane lane = Lane.builder("tuned").group(group).build()) {
      Tuner tuner = UP_TO_FOUR.start(group);
      assertThat(firstRise(tuner, () -> lane.submit(TunerTest::nap).get()).to()).isEqualTo(2);
      assertThat(group.stats().limit()).isEqualTo(tuner.decisions().getLast().to());
    }
  }

  @Test
  void failuresCutALaneAGroupAndAPool() throws Exception {
    Callable<Integer> failing = () -> Integer.parseInt("no number");
    LaneGroup group = new LaneGroup(4);
    try (Lane lane = Lane.builder("failing").limit(4).build();
        Lane grouped = Lane.builder("failing").group(group).build();
        OffloadPool pool = OffloadPool.io("failing").workers(4).build();
        Tuner ofLane = UP_TO_FOUR.start(lane);
        Tuner ofGroup = UP_TO_FOUR.start(group);
        Tuner ofPool = UP_TO_FOUR.start(pool)) {
      while (lane.stats().limit() + group.stats().limit() + pool.stats().workers() > 3) {
        assertThatThrownBy(lane.submit(failing)::get).isNotNull();
        assertThatThrownBy(grouped.submit(failing)::get).isNotNull();
        assertThatThrownBy(() -> pool.call(failing::call)).isNotNull();
      }
      for (Tuner tuner : List.of(ofLane, ofGroup, ofPool)) {
        assertThat(tuner.decisions().getFirst().reason()).endsWith("% of the work failed");
      }
    }
  }

  @Test
  void theGoalCountsOneBand() throws Exception {
    LaneGroup group = new LaneGroup(4);
    Lane lane = Lane.builder("bands").group(group).build();
    try (lane) {
      lane.band(Priority.LOW).execute(() -> {});
      lane.band(Priority.MEDIUM).execute(() -> {});
      lane.band(Priority.MEDIUM).execute(() -> {});
      lane.followUp(() -> {});
    }
    for (TunerTarget target :
        List.of(
            new TunedLane(lane.core, Priority.MEDIUM, 0, null),
            new TunerTarget.OfGroup(group.dispatcher, Priority.MEDIUM))) {
      assertThat(target.counts().completed()).isEqualTo(3);
      assertThat(target.counts().goal()).isEqualTo(2);
    }
  }

  @Test
  void onlyTheGoalsCompletionsMoveTheSearch() throws Exception {
    try (Lane lane = Lane.builder("goal").limit(1).build();
        Lane other = Lane.builder("no goal").limit(1).queueCapacity(8).build()) {
      Tuner.Builder forLow = Tuner.between(1, 4).interval(Duration.ofMillis(5)).goal(Priority.LOW);
      try (Tuner starved = forLow.start(other)) {
        Callable<?> both =
            () -> {
              var _ = other.tryExecute(() -> LockSupport.parkNanos(1_000_000));
              return lane.band(Priority.LOW).submit(TunerTest::nap).get();
            };
        assertThat(firstRise(forLow.start(lane), both).to()).isEqualTo(2);
        assertThat(starved.decisions()).isEmpty();
      }
    }
  }

  @Test
  void theSameWorkGetsOnlyOneTuner() {
    LaneGroup group = new LaneGroup(4).named("shared");
    try (Lane lane = Lane.builder("first").group(group).build();
        Lane sibling = Lane.builder("second").group(group).build();
        OffloadPool pool = OffloadPool.io("disk").build()) {
      try (Tuner _ = UP_TO_FOUR.start(lane);
          Tuner _ = UP_TO_FOUR.start(sibling);
          Tuner _ = UP_TO_FOUR.start(pool)) {
        assertRefused(() -> Tuner.between(9, 9).start(lane), "lane first already has a tuner");
        assertThat(lane.stats().limit()).isEqualTo(4);
        assertRefused(() -> UP_TO_FOUR.start(pool), "pool disk already has a tuner");
        assertRefused(() -> UP_TO_FOUR.start(group), "shares its work with lane first");
      }
      try (Tuner _ = UP_TO_FOUR.start(group)) {
        assertRefused(() -> UP_TO_FOUR.start(group), "group shared already has a tuner");
        assertRefused(() -> UP_TO_FOUR.start(lane), "shares its work with group shared");
      }
      UP_TO_FOUR.start(lane).close();
    }
  }

  private static void assertRefused(ThrowingCallable start, String message) {
    assertThatThrownBy(start)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining(message);
  }

  @Test
  void settingsThatATargetLacksAreRefused() {
    assertThatThrownBy(() -> Tuner.between(1, 4).queueUpTo(8).start(new LaneGroup(1)))
        .hasMessageContaining("a group has no queue");
    try (OffloadPool pool = OffloadPool.io("disk").build()) {
      assertThatThrownBy(() -> Tuner.between(1, 4).goal(Priority.LOW).start(pool))
          .hasMessageContaining("a pool has no bands");
    }
  }

  @Test
  void addsWorkersToAPool() throws Exception {
    try (OffloadPool pool = OffloadPool.io("tuned").workers(1).build()) {
      Tuner tuner = UP_TO_FOUR.start(pool);
      assertThat(firstRise(tuner, () -> pool.call(TunerTest::nap)).to()).isEqualTo(2);
      assertThat(pool.stats().workers()).isEqualTo(tuner.decisions().getLast().to());
    }
  }

  @Test
  void growsTheQueueOfALaneThatLosesBursts() throws Exception {
    Semaphore gate = new Semaphore(0);
    try (Lane lane = Lane.builder("bursts").limit(1).queueCapacity(4).build();
        Tuner tuner =
            Tuner.between(1, 1).queueUpTo(16).interval(Duration.ofMillis(1)).start(lane)) {
      while (tuner.decisions().size() < 2) {
        lane.execute(gate::acquireUninterruptibly);
        fill(lane);
        gate.release();
        while (lane.stats().running() > 0) {
          Thread.sleep(1);
        }
      }
      assertThat(tuner.decisions()).allMatch(each -> each.setting() == Tuner.Setting.CAPACITY);
      assertThat(lane.stats().queueCapacity()).isEqualTo(16);
    }
  }

  @Test
  void bringsTheTargetWithinBoundsAndEndsWithIt() throws Exception {
    Thread thread;
    try (Lane lane = Lane.builder("short-lived").limit(100).build()) {
      Tuner tuner = UP_TO_FOUR.start(lane);
      assertThat(lane.stats().limit()).isEqualTo(4);
      assertThat(tuner.decisions()).extracting(Decision::from).containsExactly(100);
      thread =
          Thread.getAllStackTraces().keySet().stream()
              .filter(live -> live.getName().equals("lazyloop-tuner-short-lived"))
              .findAny()
              .orElseThrow();
    }
    thread.join();
  }

  @Test
  void growsTheQuotaThatPostsMetAndTheQueueUpToTheirBounds() {
    Semaphore gate = new Semaphore(0);
    try (Lane lane = Lane.builder("bands").limit(1).queueCapacity(10).quotas(10, 20, 70).build()) {
      TunedLane target = new TunedLane(lane.core, null, 15, new Quotas(20, 30, 50));
      lane.execute(gate::acquireUninterruptibly);
      assertThat(target.growQuota()).isNull();
      fill(lane.band(Priority.LOW));
      assertThat(target.growQuota()).isEqualTo(new Growth(10, 20));
      assertThat(lane.stats().quotas()).isEqualTo(new Quotas(20, 10, 70));
      fill(lane.band(Priority.LOW));
      assertThat(target.growQuota()).isNull();
      fill(lane.band(Priority.MEDIUM));
      assertThat(target.growQuota()).isEqualTo(new Growth(30, 50));
      assertThat(lane.stats().quotas()).isEqualTo(new Quotas(20, 30, 50));
      assertThat(target.growCapacity()).isEqualTo(new Growth(10, 15));
      assertThat(target.growCapacity()).isNull();
      assertThat(lane.stats().queueCapacity()).isEqualTo(15);
      gate.release();
    }
  }

  private static void fill(Entrance band) {
    boolean accepted;
    do {
      accepted = band.tryExecute(() -> {});
    } while (accepted);
  }

  @Test
  void badBoundsAreNamed() {
    assertThatThrownBy(() -> Tuner.between(5, 4)).hasMessageContaining("not 5 and 4");
    assertThatThrownBy(() -> Tuner.between(1, 4).interval(Duration.ZERO))
        .hasMessageContaining("at least 1 ms");
  }
}
