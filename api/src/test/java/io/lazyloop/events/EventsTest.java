package io.lazyloop.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.lazyloop.OffloadPool;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class EventsTest {
  private record Hold() {}

  private record Countdown(int left) {}

  private final Semaphore started = new Semaphore(0);
  private final Semaphore gate = new Semaphore(0);
  private final List<Object> seen = new CopyOnWriteArrayList<>();
  @AutoClose private final EventSystem system = new EventSystem();

  /** An application in which a Hold waits for the gate, and a String is noted. */
  private ApplicationBuilder holding(String name) {
    return system
        .application(name)
        .on(String.class, (text, _) -> seen.add(text))
        .on(
            Hold.class,
            (_, _) -> {
              started.release();
              gate.acquire();
            });
  }

  @Test
  void anEventGoesToAllHandlersOfItsClassOrElseOfASupertype() throws Exception {
    Application app =
        system
            .application("types")
            .on(Number.class, (number, _) -> seen.add("number " + number))
            .on(Integer.class, (number, _) -> seen.add("first " + number))
            .on(Integer.class, (number, _) -> seen.add("second " + number))
            .build();
    Session session = app.newSession();
    session.raise(1);
    session.post(2L).get();
    assertThat(seen).containsExactly("first 1", "second 1", "number 2");
    assertThatThrownBy(() -> app.raise("text"))
        .hasMessage("application types has no handler for java.lang.String");
    assertThatThrownBy(system.application("typo").limit(String.class, 1, 1)::build)
        .hasMessage("java.lang.String has settings but no handler");
  }

  @Test
  void aHandlersInterruptDoesNotReachTheNextHandler() throws Exception {
    system
        .application("interrupts")
        .on(String.class, (_, _) -> Thread.currentThread().interrupt())
        .on(String.class, (_, _) -> seen.add(Thread.interrupted()))
        .build()
        .post("text")
        .get();
    assertThat(seen).containsExactly(false);
  }

  @Test
  void aSessionWaitsForItsOwnEventsAndForNoOthers() throws Exception {
    Application app = holding("order").limit(String.class, 1, 10).build();
    Session slow = app.newSession();
    slow.raise(new Hold());
    CompletableFuture<Void> behind = slow.post("behind");
    app.newSession().post("beside").get();
    gate.release();
    behind.get();
    assertThat(seen).containsExactly("beside", "behind");
  }

  @Test
  void contextsNest() throws Exception {
    Context.Key<String> key = new Context.Key<>("greeting");
    Application app =
        system.application("a").on(Hold.class, (_, session) -> seen.add(session.get(key))).build();
    Session session = app.newSession();
    assertThatThrownBy(() -> session.get(key))
        .hasMessage("no greeting in a session of application a");
    for (Context context : List.of(session.system(), session.application(), session)) {
      context.put(key, context.getClass().getSimpleName());
      session.post(new Hold()).get();
    }
    assertThat(seen).containsExactly("EventSystem", "Application", "Session");
    assertThat(system.application("b").build().get(key)).isEqualTo("EventSystem");
    assertThat(app.newSession().computeIfAbsent(key, () -> "own")).isEqualTo("own");
    session.remove(key);
    assertThat(session.find(key)).contains("Application");
  }

  @Test
  void aFullQueuePushesBackAndLeavesOtherTypesAndApplicationsAlone() throws Exception {
    Application flooded = holding("flooded").limit(Hold.class, 1, 2).build();
    flooded.raise(new Hold());
    flooded.raise(new Hold());
    assertThat(flooded.tryRaise(new Hold())).isFalse();
    assertThatThrownBy(() -> flooded.raise(new Hold()))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageEndingWith("its queue is full");
    FutureTask<?> waiting = new FutureTask<>(() -> flooded.post(new Hold()).get());
    Thread.startVirtualThread(waiting);
    flooded.post("other type").get();
    holding("calm").build().raise(new Hold());
    started.acquire(2);
    assertThat(flooded.lane(Hold.class).stats().running()).isEqualTo(1);
    assertThat(waiting).isNotDone();
    gate.release(4);
    waiting.get();
  }

  @Test
  void oneSessionCannotFillAQueueAndAnInterruptedPostKeepsNoPlace() throws Exception {
    Application app = holding("fair").limit(Hold.class, 2, 2).limitPerSession(1).build();
    Session greedy = app.newSession();
    greedy.raise(new Hold());
    assertThatThrownBy(() -> greedy.raise(new Hold())).hasMessageEndingWith("its session is full");
    app.raise(new Hold());
    Session late = app.newSession();
    FutureTask<?> waiting = new FutureTask<>(() -> late.post(new Hold()));
    Thread poster = Thread.startVirtualThread(waiting);
    while (poster.getState() != Thread.State.WAITING) {
      Thread.sleep(1);
    }
    poster.interrupt();
    assertThatThrownBy(waiting::get).hasCauseInstanceOf(InterruptedException.class);
    assertThat(late.tryRaise("room")).isTrue();
    gate.release(2);
  }

  @Test
  void handlersEventsAreNeverRefusedButKeepTheirCausesPlace() throws Exception {
    Application app =
        holding("cascade")
            .on(
                Countdown.class,
                (countdown, session) -> {
                  for (int i = 0; i < countdown.left(); i++) {
                    session.application().raise(new Hold());
                  }
                })
            .limit(1)
            .limit(Countdown.class, 1, 1)
            .limit(Hold.class, 1, 1)
            .build();
    CompletableFuture<Void> all = app.post(new Countdown(20));
    started.acquire();
    assertThat(app.tryRaise(new Countdown(0))).isFalse();
    assertThat(all).isNotDone();
    gate.release(20);
    all.get();
    assertThat(app.tryRaise(new Countdown(0))).isTrue();
  }

  @Test
  void closingDrainsALongChainOfPostsByHandlers() throws Exception {
    Application app =
        holding("chain")
            .on(
                Countdown.class,
                (countdown, session) -> {
                  int left = countdown.left();
                  var _ = session.post(left == 0 ? "end" : new Countdown(left - 1));
                })
            .build();
    CompletableFuture<Void> chain = app.post(new Countdown(20_000));
    app.close();
    assertThat(seen).containsExactly("end");
    assertThat(chain).isCompleted();
    assertThatThrownBy(() -> app.raise("late")).hasMessage("application chain is closed");
  }

  @Test
  void aChainOfPostsKeepsNoneOfItsLaterLinks() throws Exception {
    var link = new CompletableFuture<WeakReference<?>>();
    Application app =
        holding("chain")
            .on(
                Countdown.class,
                (countdown, session) -> {
                  int left = countdown.left();
                  var rest = session.post(left == 0 ? new Hold() : new Countdown(left - 1));
                  if (left == 100) {
                    link.complete(new WeakReference<>(rest));
                  }
                })
            .build();
    CompletableFuture<Void> chain = app.post(new Countdown(2000));
    started.acquire();
    try {
      await()
          .until(
              () -> {
                System.gc();
                return link.get().refersTo(null);
              });
      assertThat(chain).isNotDone();
    } finally {
      gate.release();
    }
    chain.get();
  }

  @Test
  void anOffloadedHandlerAnswersWithAnEventEvenThroughAFullPool() throws Exception {
    try (OffloadPool pool = OffloadPool.io("events").workers(1).queuePerWorker(0).build();
        Application app =
            holding("offload")
                .offload(
                    Integer.class,
                    pool,
                    (_, session) -> {
                      session.raise("on " + Thread.currentThread().getName());
                      return "response";
                    })
                .limit(String.class, 1, 1)
                .limitPerSession(1)
                .build()) {
      for (int i = 0; i < 50; i++) {
        app.raise(i);
      }
    }
    assertThat(seen).hasSize(100).containsOnly("response", "on lazyloop-offload-events-0");
  }

  @Test
  void aFailureIsReportedAndStopsNothingElse() throws Exception {
    IOException broken = new IOException("broken");
    Application app =
        holding("failing")
            .on(Integer.class, (_, session) -> session.raise(new Countdown(0)))
            .on(
                Countdown.class,
                (_, _) -> {
                  throw broken;
                })
            .on(Countdown.class, (_, _) -> seen.add("next handler"))
            .onFailure((failure, event, session) -> session.raise(failure.getMessage() + event))
            .build();
    assertThatThrownBy(app.post(1)::get).cause().isSameAs(broken);
    assertThat(seen).containsExactly("next handler", "brokenCountdown[left=0]");
  }

  @Test
  void aHandlerCannotWaitForItsOwnApplicationToClose() throws Exception {
    Application app =
        system
            .application("self")
            .on(Hold.class, (_, session) -> session.application().close())
            .onFailure((failure, _, _) -> seen.add(failure))
            .build();
    assertThatThrownBy(app.post(new Hold())::get).hasCauseInstanceOf(IllegalStateException.class);
  }

  @Test
  void closeNowEndsEveryEventVisibly() throws Exception {
    Application app = holding("forced").limit(1).onFailure((_, _, _) -> {}).build();
    Session session = app.newSession();
    CompletableFuture<Void> running = session.post(new Hold());
    CompletableFuture<Void> inMailbox = session.post("in the mailbox");
    CompletableFuture<Void> inLane = app.post(new Hold());
    started.acquire();
    app.closeNow();
    app.close();
    assertThatThrownBy(running::get).hasCauseInstanceOf(InterruptedException.class);
    assertThatThrownBy(inMailbox::get).hasCauseInstanceOf(RejectedExecutionException.class);
    assertThatThrownBy(inLane::get).hasCauseInstanceOf(RejectedExecutionException.class);
    assertThat(seen).isEmpty();
  }

  @Test
  void closeNowStartsNoFurtherHandlerOfARunningEvent() throws Exception {
    Application app =
        holding("cut short")
            .on(Hold.class, (_, _) -> seen.add("began after the interrupt"))
            .onFailure((_, _, _) -> {})
            .build();
    app.raise(new Hold());
    started.acquire();
    app.closeNow();
    app.close();
    assertThat(seen).isEmpty();
  }

  @Test
  void theSystemClosesItsNewestApplicationFirst() {
    Application log = holding("log").build();
    Application front =
        system
            .application("front")
            .on(
                String.class,
                (text, _) -> {
                  Thread.sleep(20);
                  log.raise(text);
                })
            .build();
    front.raise("last words");
    system.close();
    assertThat(seen).containsExactly("last words");
    assertThatThrownBy(holding("late")::build).hasMessage("the event system is closed");
  }
}
