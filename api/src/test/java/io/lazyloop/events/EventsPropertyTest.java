package io.lazyloop.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.OffloadPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random events of several types in several sessions, under tiny limits. */
class EventsPropertyTest {
  private static final int SESSIONS = 6;
  private static final int EVENTS = 40;
  private static final Context.Key<Log> LOG = new Context.Key<>("log");

  private record Plain(int id, int nanos) {}

  private record Offloaded(int id) {}

  private record Response(int id) {}

  /** Unsynchronised lists: the session is what makes them safe. */
  private static final class Log {
    final List<Integer> accepted = new ArrayList<>();
    final List<Integer> handled = new ArrayList<>();
    final List<Integer> offloaded = new ArrayList<>();
    final List<Integer> answered = new ArrayList<>();
    final AtomicInteger inside = new AtomicInteger();
  }

  private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
  private final Queue<CompletableFuture<Void>> futures = new ConcurrentLinkedQueue<>();
  private final AtomicInteger plainRunning = new AtomicInteger();
  private int plainLimit;

  static IntStream seeds() {
    return IntStream.range(0, 30);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachSessionHandlesWhatItAcceptedOnceAndInOrder(int seed) throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    boolean forced = seed % 3 == 0;
    plainLimit = random.nextInt(1, 4);
    List<Future<Log>> logs = new ArrayList<>();
    try (OffloadPool pool = OffloadPool.cpu("property").workers(1).queuePerWorker(1).build();
        Application app = build(random, pool);
        ExecutorService raisers = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < SESSIONS; i++) {
        SplittableRandom own = random.split();
        logs.add(raisers.submit(() -> raiseAll(app.newSession(), own)));
      }
      if (forced) {
        Thread.sleep(random.nextInt(5));
        app.closeNow();
      }
    }
    assertThat(futures).allMatch(CompletableFuture::isDone);
    assertThat(failures).allMatch(failure -> forced && !(failure instanceof AssertionError));
    for (Future<Log> future : logs) {
      Log log = future.get();
      int expected = forced ? log.handled.size() : log.accepted.size();
      assertThat(log.handled).isEqualTo(log.accepted.subList(0, expected));
      int answers = forced ? log.answered.size() : log.offloaded.size();
      assertThat(log.answered).isEqualTo(log.offloaded.subList(0, answers));
    }
  }

  private Application build(SplittableRandom random, OffloadPool pool) {
    return new EventSystem()
        .application("property")
        .on(Plain.class, this::onPlain)
        .offload(Offloaded.class, pool, EventsPropertyTest::onOffloaded)
        .on(Response.class, (response, session) -> session.get(LOG).answered.add(response.id()))
        .limit(random.nextInt(1, 6))
        .limit(Plain.class, plainLimit, random.nextInt(1, 9))
        .limit(Offloaded.class, random.nextInt(1, 4), random.nextInt(1, 9))
        .limitPerSession(random.nextInt(1, 5))
        .onFailure((failure, _, _) -> failures.add(failure))
        .build();
  }

  private Log raiseAll(Session session, SplittableRandom random) throws InterruptedException {
    Log log = new Log();
    session.put(LOG, log);
    try {
      for (int id = 0; id < EVENTS; id++) {
        Object event =
            random.nextBoolean() ? new Plain(id, random.nextInt(2) * 50_000) : new Offloaded(id);
        if (random.nextInt(4) == 0 ? session.tryRaise(event) : futures.add(session.post(event))) {
          log.accepted.add(id);
        }
      }
    } catch (RejectedExecutionException closed) {
      failures.add(closed);
    }
    return log;
  }

  private void onPlain(Plain event, Session session) throws InterruptedException {
    Log log = session.get(LOG);
    try {
      assertThat(plainRunning.incrementAndGet()).isLessThanOrEqualTo(plainLimit);
      assertThat(log.inside.incrementAndGet()).isEqualTo(1);
      log.handled.add(event.id());
      Thread.sleep(Duration.ofNanos(event.nanos()));
    } finally {
      log.inside.decrementAndGet();
      plainRunning.decrementAndGet();
    }
  }

  private static Response onOffloaded(Offloaded event, Session session) {
    Log log = session.get(LOG);
    assertThat(log.inside.get()).isZero();
    log.handled.add(event.id());
    log.offloaded.add(event.id());
    return new Response(event.id());
  }
}
