package io.lazyloop.faults;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * Workers that play seeded episodes against a server in the same JVM, while faults are injected.
 * The seed fixes what each worker does, not how the workers interleave.
 */
final class Storm {
  private static final int WORKERS = 48;

  /** Counted in ticks, so that a stopped or starved JVM is not taken for a hung one. */
  private static final int HANG_TICKS = Integer.getInteger("faults.hangSeconds", 30) * 10;

  private static final boolean CONVERTS = System.getProperty("lazyloop.threads") != null;
  private static final Duration TICK = Duration.ofMillis(100);

  private final AtomicLong started = new AtomicLong();
  private final Path folder;
  private final DirectFile directFile;
  private final StormServer server;
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final LongAdder checkedBytes = new LongAdder();
  private final LongAdder episodes = new LongAdder();
  private final LongAdder excused = new LongAdder();

  /** For each worker, the ticks that its episode has lasted. It resets them; the judge counts. */
  private final Map<Thread, AtomicInteger> ages = new ConcurrentHashMap<>();

  /** Written by the thread that injects faults: odd during a shortage. */
  private final AtomicLong shortages = new AtomicLong();

  /** Written by the thread that injects faults. */
  private volatile boolean over;

  private Storm(Path folder) throws Exception {
    this.folder = folder;
    directFile = new DirectFile(folder.resolve("direct"));
    server = new StormServer(this);
  }

  /** Arguments: a folder, a seed, seconds, and the faults to inject in turn. */
  public static void main(String[] arguments) throws Exception {
    List<Fault> faults = Stream.of(arguments).skip(3).map(Fault::valueOf).toList();
    Path folder = Path.of(arguments[0]);
    prepare(folder);
    System.out.println(
        blow(
            folder,
            Long.parseLong(arguments[1]),
            Duration.ofSeconds(Long.parseLong(arguments[2])),
            faults));
    Recovery.check();
  }

  /** Loads what the workers need, which cannot be done once descriptors have run out. */
  static void prepare(Path folder) throws Exception {
    Verdict.failOnUncaught();
    Path classes = Path.of(Storm.class.getResource("Storm.class").toURI()).getParent();
    for (String file : classes.toFile().list((_, name) -> !name.contains("IT"))) {
      Class.forName(
          Storm.class.getPackageName() + "." + file.replace(".class", ""),
          false,
          Storm.class.getClassLoader());
    }
    blow(folder, 0, Duration.ZERO, List.of(Fault.NONE));
  }

  /** Runs a storm to its end, with each fault at least once, and returns its totals. */
  static String blow(Path folder, long seed, Duration duration, List<Fault> faults)
      throws Exception {
    Storm storm = new Storm(folder);
    SplittableRandom seeds = new SplittableRandom(seed);
    for (int worker = 0; worker < WORKERS; worker++) {
      SplittableRandom random = seeds.split();
      storm.start(() -> storm.work(random));
    }
    Thread judge = onPlatform().name("judge").start(storm::judge);
    long start = System.nanoTime();
    for (int turn = 0;
        turn < faults.size() || System.nanoTime() - start < duration.toNanos();
        turn++) {
      Thread.sleep(seeds.nextInt(50, 150));
      faults.get(turn % faults.size()).inject(storm);
    }
    storm.over = true;
    judge.join();
    if (storm.checkedBytes.sum() == 0 || storm.excused.sum() == storm.episodes.sum()) {
      throw new AssertionError("the storm did no work");
    }
    return "%,d episodes (%,d cut short by a shortage), %,d bytes checked"
        .formatted(storm.episodes.sum(), storm.excused.sum(), storm.checkedBytes.sum());
  }

  /** A thread that asks for a large stack stays on the platform, whatever the agent converts. */
  static Thread.Builder.OfPlatform onPlatform() {
    return Thread.ofPlatform().stackSize(64 << 20);
  }

  /**
   * Starts a green thread that must end without an exception before the storm does. If the agent
   * converts platform threads, every other one is such a thread.
   */
  Thread start(Action action) {
    boolean converted = CONVERTS && started.getAndIncrement() % 2 == 0;
    Thread thread =
        (converted ? Thread.ofPlatform().daemon() : Thread.ofVirtual())
            .unstarted(
                () -> {
                  try {
                    action.run();
                  } catch (Exception e) {
                    Verdict.fail("in " + Thread.currentThread(), e);
                  }
                  threads.remove(Thread.currentThread());
                });
    threads.add(thread);
    thread.start();
    return thread;
  }

  /** While this runs, I/O may fail. It may still not hang or change a byte. */
  void duringShortage(Action action) throws Exception {
    boolean outermost = shortages.get() % 2 == 0;
    shortages.addAndGet(outermost ? 1 : 0);
    action.run();
    shortages.addAndGet(outermost ? 1 : 0);
  }

  long shortages() {
    return shortages.get();
  }

  boolean shortageSince(long earlierShortages) {
    return earlierShortages % 2 == 1 || shortages.get() != earlierShortages;
  }

  /** Waits out a shortage in which the JVM may not touch its own folder. */
  void deleteWhenAllowed(Path file) throws Exception {
    while (true) {
      try {
        Files.deleteIfExists(file);
        return;
      } catch (AccessDeniedException notNow) {
        Thread.sleep(10);
      }
    }
  }

  Path folder() {
    return folder;
  }

  DirectFile directFile() {
    return directFile;
  }

  StormServer server() {
    return server;
  }

  Set<Thread> threads() {
    return threads;
  }

  LongAdder checkedBytes() {
    return checkedBytes;
  }

  private void work(SplittableRandom random) throws Exception {
    List<Episode> choices = List.of(Episode.values());
    AtomicInteger age = new AtomicInteger();
    ages.put(Thread.currentThread(), age);
    do {
      long before = shortages();
      try {
        choices.get(random.nextInt(choices.size())).play(this, random);
      } catch (IOException e) {
        if (!shortageSince(before)) {
          throw e;
        }
        excused.increment();
        Thread.sleep(5);
      }
      episodes.increment();
      age.set(0);
    } while (!over);
    ages.remove(Thread.currentThread());
  }

  /** Watches the workers, and then closes the server and sees every thread out. */
  private void judge() {
    try {
      while (!over || !ages.isEmpty() || episodes.sum() < WORKERS) {
        Thread.sleep(TICK);
        ages.forEach(
            (worker, age) -> {
              if (age.incrementAndGet() > HANG_TICKS) {
                Verdict.hung(
                    "an episode does not end",
                    Stream.concat(Stream.of(worker), threads.stream()).toList());
              }
            });
      }
      server.close();
      for (int tick = 0; !threads.isEmpty(); tick++) {
        if (tick > HANG_TICKS) {
          Verdict.hung("threads outlive their connections", threads);
        }
        Thread.sleep(TICK);
      }
    } catch (IOException | InterruptedException e) {
      Verdict.fail("in the judge", e);
    }
  }
}
