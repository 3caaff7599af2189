package io.lazyloop;

import static io.lazyloop.LaneFixture.NOTHING;
import static io.lazyloop.LaneFixture.awaitThat;
import static io.lazyloop.LaneFixture.lane;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.LaneFixture.Plug;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded mixes of every operation on small lanes. No limit or quota may be exceeded, and each task
 * must end exactly once: refused, run, dropped or handed back.
 */
class LanePropertyTest {
  private static final int POSTERS = 3;
  private static final int POSTS_EACH = 150;
  private static final Priority[] BANDS = Priority.values();

  private final Queue<Probe> probes = new ConcurrentLinkedQueue<>();
  private final Queue<String> violations = new ConcurrentLinkedQueue<>();
  private final List<Subject> subjects = new ArrayList<>();
  private final AtomicInteger runningInGroup = new AtomicInteger();
  private int groupLimit;

  private record Subject(Lane lane, int limit, int capacity, AtomicInteger running) {}

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("lazyloop.seeds", 40));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyTaskEndsOnceWithinTheLimits(long seed) throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    createLanes(random);
    List<Future<?>> posters = new ArrayList<>();
    for (int i = 0; i < POSTERS; i++) {
      SplittableRandom own = random.split();
      FutureTask<?> poster = new FutureTask<>(() -> postMany(own), null);
      (i == 0 ? Thread.ofPlatform() : Thread.ofVirtual()).start(poster);
      posters.add(poster);
    }
    int ending = random.nextInt(4);
    if (ending < 2) {
      int after = random.nextInt(POSTERS * POSTS_EACH);
      awaitThat(() -> probes.size() >= after);
      Lane first = subjects.getFirst().lane;
      if (ending == 0) {
        first.shutdown();
      } else {
        assertThat(first.shutdownNow()).as("every probe can be told").isEmpty();
      }
    }
    for (Future<?> poster : posters) {
      poster.get();
    }
    subjects.forEach(subject -> subject.lane.close());

    assertThat(violations).isEmpty();
    assertThat(probes).allSatisfy(probe -> assertThat(probe.endings).hasValue(1));
    for (Subject subject : subjects) {
      LaneStats end = subject.lane.stats();
      assertThat(end.running() + end.queued() + end.waiting() + end.failed()).isZero();
      assertThat(end.completed() + end.cancelled() + end.expired()).isEqualTo(end.accepted());
    }
  }

  /** One thread drives a plugged lane, and a plain model predicts each answer and the order. */
  @ParameterizedTest
  @MethodSource("seeds")
  void quotasAndOrderMatchAModel(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int low = random.nextInt(50);
    int medium = random.nextInt(50);
    int capacity = 100 * random.nextInt(3);
    int[] places = {capacity * low / 100, capacity * (low + medium) / 100, capacity};
    record Post(int number, int band, Future<?> future) {}
    List<Post> model = new ArrayList<>();
    List<Integer> ran = new CopyOnWriteArrayList<>();
    LaneBuilder builder = Lane.builder("test").limit(1).queueCapacity(capacity);
    try (Lane lane = builder.quotas(low, medium, 100 - low - medium).build();
        Plug _ = Plug.in(lane)) {
      for (int i = 0; i < 500; i++) {
        int number = i;
        int band = random.nextInt(3);
        boolean fits =
            IntStream.range(band, 3)
                .allMatch(
                    top -> model.stream().filter(post -> post.band <= top).count() < places[top]);
        if (fits) {
          model.add(new Post(number, band, lane.band(BANDS[band]).submit(() -> ran.add(number))));
        } else {
          assertThat(lane.band(BANDS[band]).tryExecute(NOTHING)).isFalse();
        }
        if (!model.isEmpty() && random.nextInt(4) == 0) {
          model.remove(random.nextInt(model.size())).future.cancel(false);
        }
      }
    }
    model.sort((left, right) -> Integer.compare(right.band, left.band));
    assertThat(ran).isEqualTo(model.stream().map(Post::number).toList());
  }

  private void createLanes(SplittableRandom random) {
    boolean grouped = random.nextBoolean();
    groupLimit = grouped ? 1 + random.nextInt(4) : Integer.MAX_VALUE;
    List<AdmissionPolicy> policies =
        List.of(
            AdmissionPolicy.deficitRoundRobin(),
            AdmissionPolicy.fifo(),
            AdmissionPolicy.strictPriority());
    LaneGroup group = new LaneGroup(groupLimit, policies.get(random.nextInt(3)));
    for (int i = 0; i < 2; i++) {
      int limit = 1 + random.nextInt(3);
      int capacity = random.nextInt(6);
      LaneBuilder builder = Lane.builder("lane" + i).limit(limit).queueCapacity(capacity);
      builder.quotas(20, 30, 50);
      if (grouped) {
        builder.group(group).quantum(1 + random.nextInt(3)).rank(random.nextInt(2));
      }
      if (random.nextBoolean()) {
        builder.deadline(Duration.ofNanos(random.nextInt(1, 500_000)));
      }
      subjects.add(new Subject(builder.build(), limit, capacity, new AtomicInteger()));
    }
  }

  private void postMany(SplittableRandom random) {
    for (int i = 0; i < POSTS_EACH; i++) {
      Subject subject = subjects.get(random.nextInt(subjects.size()));
      if (random.nextInt(20) == 0) {
        subject.lane.setLimit(1 + random.nextInt(subject.limit));
        subject.lane.setQueueCapacity(random.nextInt(subject.capacity + 1));
      }
      new Probe(subject, random.split(), 0).post();
      Thread.interrupted(); // A forced shutdown interrupts an inline pass.
      LaneStats now = subject.lane.stats();
      if (now.running() > subject.limit || now.queued() > subject.capacity) {
        violations.add("over its bounds: " + now);
      }
    }
  }

  private final class Probe implements DroppableTask {
    final AtomicInteger endings = new AtomicInteger();
    private final Subject subject;
    private final SplittableRandom random;
    private final int depth;
    private volatile boolean needsSlot = true;

    Probe(Subject subject, SplittableRandom random, int depth) {
      this.subject = subject;
      this.random = random;
      this.depth = depth;
    }

    void post() {
      probes.add(this);
      try {
        if (!offer(subject.lane.band(BANDS[random.nextInt(3)]))) {
          endings.incrementAndGet();
        }
      } catch (LaneRejectedException | InterruptedException refused) {
        endings.incrementAndGet();
      }
    }

    private boolean offer(Entrance band) throws InterruptedException {
      switch (random.nextInt(8)) {
        case 0 -> band.execute(this);
        case 1 -> {
          return band.tryExecute(this);
        }
        case 2 -> {
          return band.post(this, Duration.ofNanos(random.nextInt(200_000)));
        }
        case 3 -> {
          try (Slot _ = band.enter()) {
            run();
          }
        }
        case 4 -> {
          needsSlot = false;
          subject.lane.followUp(this);
        }
        case 5 -> {
          // Cancelled work may or may not have started; the lane's counts must add up either way.
          band.submit(() -> occupy(0)).cancel(random.nextBoolean());
          return false;
        }
        default -> band.post(this);
      }
      return true;
    }

    @Override
    public void run() {
      endings.incrementAndGet();
      if (needsSlot) {
        occupy(random.nextInt(4) == 0 ? random.nextInt(100_000) : 0);
      }
      if (depth < 3 && random.nextInt(3) == 0) {
        new Probe(subject, random.split(), depth + 1).post();
        if (needsSlot) {
          occupy(0); // The slot that it may have lent must be back.
        }
      }
    }

    private boolean occupy(long nanos) {
      int inLane = subject.running.incrementAndGet();
      int inGroup = runningInGroup.incrementAndGet();
      if (inLane > subject.limit || inGroup > groupLimit) {
        violations.add(inLane + " running in " + subject + ", " + inGroup + " in the group");
      }
      LockSupport.parkNanos(nanos);
      runningInGroup.decrementAndGet();
      subject.running.decrementAndGet();
      return true;
    }

    @Override
    public void dropped(LaneRejectedException why) {
      endings.incrementAndGet();
    }
  }
}
