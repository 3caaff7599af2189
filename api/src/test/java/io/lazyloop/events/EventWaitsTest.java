package io.lazyloop.events;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.lazyloop.OffloadPool;
import io.lazyloop.Result;
import io.lazyloop.internal.Alarm;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Handlers that wait for other events. */
class EventWaitsTest {
  interface Wait {
    void until(CompletableFuture<Void> future) throws Exception;
  }

  /** The event's handler runs its body, so that each test can say what handlers do in place. */
  private interface Step {
    Body body();
  }

  private interface Body {
    void run(Session session) throws Exception;
  }

  private record A(Body body) implements Step {}

  private record B(Body body) implements Step {}

  private static final Body NOTHING = _ -> {};

  private final List<Throwable> failures = new CopyOnWriteArrayList<>();
  private final EventSystem system = new EventSystem();

  /** A handler that hangs keeps this waiting, and unlike AutoClose, a method has a timeout. */
  @AfterEach
  void close() {
    system.close();
  }

  static Stream<Named<Wait>> directWaits() {
    return Stream.of(
        Named.of("get", CompletableFuture::get),
        Named.of("timed get", future -> future.get(1, DAYS)),
        Named.of("join", CompletableFuture::join),
        Named.of("a later stage", future -> future.thenApply(_ -> 1).join()));
  }

  static Stream<Named<Wait>> waits() {
    return Stream.concat(
        directWaits(), Stream.of(Named.of("a result", future -> Result.from(future).list())));
  }

  private ApplicationBuilder builder() {
    Handler<Step> handler = (step, session) -> step.body().run(session);
    return system
        .application("waits")
        .on(A.class, handler)
        .on(B.class, handler)
        .onFailure((failure, _, _) -> failures.add(failure));
  }

  private Application withOneSlot() {
    return builder().limit(1).limit(A.class, 1, 100).limit(B.class, 1, 100).build();
  }

  private static void assertWaitedForItself(CompletableFuture<Void> handled) {
    assertThatThrownBy(handled::get)
        .cause()
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("waits for an event of its own session");
  }

  @ParameterizedTest
  @MethodSource("waits")
  void aWaitForTheOwnSessionThrowsAndTheEventStillRuns(Wait wait) throws Exception {
    var ran = new AtomicInteger();
    Body own = session -> wait.until(session.post(new B(_ -> ran.incrementAndGet())));
    assertWaitedForItself(withOneSlot().post(new A(own)));
    assertThat(ran).hasValue(1);
  }

  @Test
  void soDoesAWaitThatLeadsBackToItLater() throws Exception {
    Application app = withOneSlot();
    Session own = app.newSession();
    Body raisesBack =
        _ -> {
          Thread.sleep(20);
          own.raise(new B(NOTHING));
        };
    assertWaitedForItself(own.post(new A(_ -> app.post(new B(raisesBack)).get())));
  }

  @Test
  void soDoesAWaitForAnOutsidersEventOfTheSession() throws Exception {
    var later = new CompletableFuture<CompletableFuture<Void>>();
    Session session = withOneSlot().newSession();
    CompletableFuture<Void> first = session.post(new A(_ -> later.get().get()));
    later.complete(session.post(new B(NOTHING)));
    assertWaitedForItself(first);
  }

  @Test
  void soDoesAnOffloadedHandlersWait() throws Exception {
    try (OffloadPool pool = OffloadPool.io("waits").build();
        Application app =
            builder()
                .offload(String.class, pool, (_, session) -> session.post(new B(NOTHING)).get())
                .build()) {
      assertWaitedForItself(app.post("offloaded"));
    }
  }

  @Test
  void offloadedHandlersThatFillThePoolOfTheirEventsAreTold() throws Exception {
    var bothRun = new CountDownLatch(2);
    try (OffloadPool pool = OffloadPool.io("filled").workers(2).build();
        Application app = waitingInside(pool, bothRun)) {
      for (CompletableFuture<Void> outer : List.of(app.post("one"), app.post("two"))) {
        // The first to be told frees a worker, which may end the other's wait in time.
        outer.exceptionally(_ -> null).get();
      }
      assertThat(failures)
          .isNotEmpty()
          .allSatisfy(
              failure ->
                  assertThat(failure)
                      .hasRootCauseMessage(
                          "deadlock: every worker of OffloadPool[filled] waits for an event that"
                              + " needs one"));
    }
  }

  @Test
  void anOffloadedHandlerMayWaitForItsOwnPoolWhileAWorkerIsLeft() throws Exception {
    try (OffloadPool pool = OffloadPool.io("roomy").workers(2).build();
        Application app = waitingInside(pool, new CountDownLatch(1))) {
      app.post("one").get();
      assertThat(failures).isEmpty();
    }
  }

  /** A string's handler waits for a number's, which outlasts two looks of the watch. */
  private Application waitingInside(OffloadPool pool, CountDownLatch allRun) {
    return builder()
        .offload(
            String.class,
            pool,
            (_, session) -> {
              allRun.countDown();
              allRun.await();
              session.application().post(1).get();
              return new B(NOTHING);
            })
        .offload(
            Integer.class,
            pool,
            (_, _) -> {
              Thread.sleep(2500);
              return new B(NOTHING);
            })
        .build();
  }

  @Test
  void ofTwoSessionsThatWaitForEachOtherOneIsTold() throws Exception {
    var bothRun = new CountDownLatch(2);
    try (Application app = builder().build()) {
      for (int key = 0; key < 2; key++) {
        Session other = app.session(1 - key);
        Body waitsForOther =
            _ -> {
              bothRun.countDown();
              bothRun.await();
              other.post(new B(NOTHING)).get();
            };
        app.session(key).raise(new A(waitsForOther));
      }
    }
    assertThat(failures).isNotEmpty().allMatch(f -> f.getMessage().contains("its own session"));
  }

  @ParameterizedTest
  @MethodSource("waits")
  void aWaitingHandlerLendsTheSlotsThatOthersNeed(Wait wait) throws Exception {
    Application app = withOneSlot();
    Body waitsForA = _ -> wait.until(app.post(new A(NOTHING)));
    Body waitsForB = _ -> wait.until(app.post(new B(NOTHING)));
    Body leadsToA = _ -> wait.until(app.post(new B(session -> session.raise(new A(NOTHING)))));
    for (Body body : List.of(waitsForA, waitsForB, leadsToA)) {
      app.post(new A(body)).get();
    }
    for (int i = 0; i < 5; i++) {
      app.raise(new A(waitsForB));
      app.raise(new B(waitsForA));
    }
    app.close();
    assertThat(failures).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("waits")
  void butKeepsItsTypesSlotIfTheyDoNot(Wait wait) {
    var inside = new AtomicInteger();
    try (Application app = withOneSlot()) {
      Body exclusive =
          _ -> {
            assertThat(inside.incrementAndGet()).isEqualTo(1);
            wait.until(app.post(new B(_ -> Thread.sleep(3))));
            inside.decrementAndGet();
          };
      for (int i = 0; i < 5; i++) {
        app.raise(new A(exclusive));
      }
    }
    assertThat(failures).isEmpty();
  }

  @Test
  void aHandlerThatPostsAndWaitsForSomethingElseKeepsItsSlots() throws Exception {
    Application app = withOneSlot();
    var reply = new CompletableFuture<Void>();
    var ran = new CountDownLatch(1);
    Body goesOn =
        _ -> {
          var _ = app.post(new A(_ -> ran.countDown())).exceptionally(_ -> null);
          reply.get();
        };
    CompletableFuture<Void> all = app.post(new A(goesOn));
    // The watch has looked at the wait by the time that its alarm has rung and been set again.
    long rings = Alarm.TIMER.getCompletedTaskCount();
    await().until(() -> Alarm.TIMER.getCompletedTaskCount() > rings + 1 || ran.getCount() == 0);
    long unstarted = ran.getCount();
    reply.complete(null);
    all.get();
    assertThat(unstarted).isOne();
  }

  /** They run side by side, since each takes the watch's ten seconds. */
  @Test
  void aDeadlockThatTheLibraryIsNotToldOfEndsWithAnExceptionAndSparesOtherWaits() throws Exception {
    Body allOf = session -> CompletableFuture.allOf(session.post(new B(NOTHING))).join();
    Body callback =
        session -> {
          var done = new CountDownLatch(1);
          var _ = session.post(new B(NOTHING)).thenRun(done::countDown);
          done.await();
        };
    Body signal =
        session -> {
          var done = new CountDownLatch(1);
          session.raise(new B(_ -> done.countDown()));
          done.await();
        };
    Body monitor =
        session -> {
          var signals = new ArrayList<Boolean>();
          session.raise(
              new B(
                  _ -> {
                    synchronized (signals) {
                      signals.add(true);
                      signals.notifyAll();
                    }
                  }));
          synchronized (signals) {
            while (signals.isEmpty()) {
              signals.wait();
            }
          }
        };
    Body forASlot =
        session -> {
          var done = new Semaphore(0);
          session.application().raise(new B(_ -> done.release()));
          done.acquire();
        };
    var deaf = new CompletableFuture<Void>();
    Body ignoresInterrupts =
        session -> {
          session.raise(new B(_ -> deaf.complete(null)));
          deaf.join();
        };
    Body joinedWithOwnSession =
        session -> {
          CompletableFuture<Void> quick = session.application().post(new B(NOTHING));
          quick.runAfterBoth(session.post(new B(NOTHING)), () -> {}).join();
        };
    Body composedWithOwnSession =
        session -> {
          CompletableFuture<Void> first = session.application().post(new B(NOTHING));
          first.thenCompose(_ -> postNothing(session)).join();
        };
    var gate = new CountDownLatch(1);
    Body lendsToASlowOne =
        session -> {
          CompletableFuture<Void> quick = session.application().post(new B(NOTHING));
          CompletableFuture<Void> slow = session.application().post(new B(_ -> gate.await()));
          CompletableFuture<Void> last = session.application().post(new B(NOTHING));
          quick.runAfterBoth(CompletableFuture.allOf(slow, last), () -> {}).join();
        };
    Body timed =
        session -> {
          session.raise(new B(NOTHING));
          assertThat(gate.await(1, DAYS)).isTrue();
        };
    Body holdsNothingUp =
        session ->
            CompletableFuture.allOf(session.application().post(new B(_ -> gate.await()))).get();
    Application roomy = builder().build();
    var innocent =
        List.of(
            roomy.post(new A(timed)),
            roomy.post(new A(holdsNothingUp)),
            withOneSlot().post(new A(lendsToASlowOne)));

    List<CompletableFuture<Void>> stuck = new ArrayList<>();
    for (Body body :
        List.of(
            allOf,
            callback,
            signal,
            monitor,
            forASlot,
            ignoresInterrupts,
            joinedWithOwnSession,
            composedWithOwnSession)) {
      stuck.add(withOneSlot().post(new A(body)));
    }
    stuck.add(deadlockWithAHandlerThatJoins());
    try {
      for (CompletableFuture<Void> future : stuck) {
        assertThatThrownBy(() -> future.get(30, SECONDS))
            .cause()
            .isInstanceOf(IllegalStateException.class)
            .hasMessageContainingAll("deadlock", A.class.getName(), B.class.getName());
      }
    } finally {
      deaf.complete(null);
      gate.countDown();
    }
    innocent.forEach(CompletableFuture::join);
  }

  /** Each type's one slot is held by a handler that waits for an event of the other type. */
  private CompletableFuture<Void> deadlockWithAHandlerThatJoins() throws InterruptedException {
    Application app = builder().limit(A.class, 1, 100).limit(B.class, 1, 100).build();
    var bothRun = new CyclicBarrier(2);
    app.raise(
        new B(
            _ -> {
              bothRun.await();
              app.post(new A(NOTHING)).join();
            }));
    return app.post(
        new A(
            _ -> {
              bothRun.await();
              CompletableFuture.allOf(app.post(new B(NOTHING))).join();
            }));
  }

  @Test
  void anOffloadedHandlerGetsItsSlotsBackAfterAWait() throws Exception {
    try (OffloadPool pool = OffloadPool.io("waits").build();
        Application app =
            builder()
                .limit(1)
                .offload(
                    String.class,
                    pool,
                    (_, session) -> {
                      session.application().post(new B(NOTHING)).get();
                      assertThat(session.application().tryRaise(new B(NOTHING))).isTrue();
                      assertThat(session.application().lane(B.class).stats().queued()).isOne();
                      return new B(NOTHING);
                    })
                .build()) {
      app.post("offloaded").get();
    }
  }

  @Test
  void aWaitStillTimesOutAndCanBeInterrupted() throws Exception {
    Application app = builder().build();
    var gate = new CountDownLatch(1);
    Body impatient =
        _ -> {
          CompletableFuture<Void> slow = app.post(new B(_ -> gate.await()));
          try {
            assertThatThrownBy(() -> slow.get(5, MILLISECONDS))
                .isInstanceOf(TimeoutException.class);
            Thread.currentThread().interrupt();
            assertThatThrownBy(slow::get).isInstanceOf(InterruptedException.class);
          } finally {
            gate.countDown();
          }
          Thread.currentThread().interrupt();
          slow.join();
          assertThat(Thread.interrupted()).isTrue();
        };
    app.post(new A(impatient)).get();
  }

  @Test
  void aFuturesCallbackHoldsNoSlotAndMayCloseTheApplication() throws Exception {
    Application app = withOneSlot();
    var gate = new CountDownLatch(1);
    CompletableFuture<Void> closed =
        app.post(new A(_ -> gate.await()))
            .thenRun(
                () -> {
                  var ran = new CompletableFuture<Void>();
                  app.raise(new A(_ -> ran.complete(null)));
                  ran.join();
                  app.close();
                });
    gate.countDown();
    closed.get();
    assertThatThrownBy(() -> app.raise(new A(NOTHING))).hasMessageContaining("is closed");
  }

  @Test
  void aCallbackMayPostWhileItsChainHoldsTheLastPlace() throws Exception {
    Application app = builder().limit(1).limitPerSession(1).build();
    var last = new CompletableFuture<CompletableFuture<Void>>();
    Body chain =
        session ->
            last.complete(
                session
                    .post(new B(NOTHING))
                    .thenCompose(_ -> postNothing(session))
                    .thenCompose(_ -> postNothing(session)));
    app.post(new A(chain)).get();
    assertThat(last.get()).isCompleted();
  }

  @Test
  void aCallbackInsideAChainIsToldThatItCannotCloseTheApplication() throws Exception {
    Application app = withOneSlot();
    var closed = new CompletableFuture<CompletableFuture<Void>>();
    app.post(new A(session -> closed.complete(session.post(new B(NOTHING)).thenRun(app::close))))
        .get();
    assertThatThrownBy(closed.get()::get).hasCauseInstanceOf(IllegalStateException.class);
  }

  private static CompletableFuture<Void> postNothing(Session session) {
    try {
      return session.post(new B(NOTHING));
    } catch (InterruptedException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Test
  void aHandlerThatClosesItsSystemIsRefusedBeforeAnythingCloses() throws Exception {
    Application older = builder().build();
    Application newer = builder().build();
    assertThatThrownBy(older.post(new A(session -> session.system().close()))::get)
        .hasCauseInstanceOf(IllegalStateException.class);
    newer.post(new A(NOTHING)).get();
  }

  static IntStream seeds() {
    return IntStream.range(0, 20);
  }

  /** Each handler waits only for sessions of a later depth, so no wait may be refused. */
  @ParameterizedTest
  @MethodSource("seeds")
  void randomTreesOfWaitsEndWithinTheLimit(int seed) {
    var random = new SplittableRandom(seed);
    var active = new AtomicInteger();
    var missing = new AtomicInteger();
    int limit = random.nextInt(1, 4);
    try (Application app =
        builder()
            .limit(limit)
            .limit(A.class, random.nextInt(1, 3), 100)
            .limit(B.class, random.nextInt(1, 3), 100)
            .build()) {
      for (int root = 0; root < 4; root++) {
        app.raise(tree(random.split(), 0, limit, active, missing));
      }
    }
    assertThat(failures).isEmpty();
    assertThat(missing).hasValue(0);
  }

  private static Step tree(
      SplittableRandom random, int depth, int limit, AtomicInteger active, AtomicInteger missing) {
    missing.incrementAndGet();
    Body body =
        session -> {
          List<CompletableFuture<Void>> children = new ArrayList<>();
          assertThat(active.incrementAndGet()).isLessThanOrEqualTo(limit);
          for (int left = depth < 3 ? random.nextInt(4) : 0; left > 0; left--) {
            Session target = session.application().session(List.of(depth, random.nextInt(2)));
            children.add(target.post(tree(random.split(), depth + 1, limit, active, missing)));
          }
          for (CompletableFuture<Void> child : children) {
            active.decrementAndGet();
            child.get();
            assertThat(active.incrementAndGet()).isLessThanOrEqualTo(limit);
          }
          active.decrementAndGet();
          missing.decrementAndGet();
        };
    return random.nextBoolean() ? new A(body) : new B(body);
  }
}
