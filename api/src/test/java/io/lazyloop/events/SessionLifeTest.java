package io.lazyloop.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Sessions that have a key, and what is let go when sessions and applications end. */
class SessionLifeTest {
  private static final Duration TIMEOUT = Duration.ofMillis(200);
  private static final Context.Key<String> NAME = new Context.Key<>("name");

  private record Hold() {}

  private final CountDownLatch gate = new CountDownLatch(1);
  private final BlockingQueue<String> expired = new LinkedBlockingQueue<>();
  @AutoClose private final EventSystem system = new EventSystem();

  private ApplicationBuilder builder() {
    return system
        .application("keyed")
        .on(String.class, (name, session) -> session.put(NAME, name))
        .on(Hold.class, (_, _) -> gate.await())
        .on(
            Session.Expired.class,
            (_, session) ->
                expired.add(session.key().orElseThrow() + "=" + session.find(NAME).orElse("")))
        .onFailure((_, _, _) -> {});
  }

  @Test
  void equalKeysFindOneSession() {
    Application app = builder().build();
    assertThat(app.findSession(1000L)).isEmpty();
    assertThat(
            IntStream.range(0, 1000)
                .parallel()
                .mapToObj(_ -> app.session(1000L))
                .distinct()
                .toList())
        .containsExactly(app.findSession(1000L).orElseThrow());
    assertThat(app.session(1001L)).isNotSameAs(app.session(1000L));
    assertThat(app.newSession().key()).isEmpty();
    app.close();
    assertThat(app.findSession(1000L)).isEmpty();
    assertThatThrownBy(() -> app.session(1000L)).hasMessage("application keyed is closed");
  }

  @Test
  void anIdleSessionExpiresOnceAndItsKeyStartsAfresh() throws Exception {
    Application app = builder().sessionTimeout(TIMEOUT).build();
    Session first = app.session("k");
    first.put(NAME, "first");
    assertThat(expired.take()).isEqualTo("k=first");
    assertThat(app.findSession("k")).isEmpty();
    assertThatThrownBy(() -> first.raise("late"))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContaining("has expired");

    assertThat(app.session("k")).isNotSameAs(first);
    assertThat(expired.take()).isEqualTo("k=");
    assertThat(expired).isEmpty();
  }

  @Test
  void aSessionStaysWhileAnEventRunsOrWaitsForRoom() throws Exception {
    Application app = builder().sessionTimeout(TIMEOUT).limit(Hold.class, 1, 1).build();
    app.session("running").raise(new Hold());
    FutureTask<?> waiting = new FutureTask<>(() -> app.session("waiting").post(new Hold()).get());
    Thread poster = Thread.startVirtualThread(waiting);
    await().until(() -> poster.getState() == Thread.State.WAITING);
    var _ = app.session("idle");
    String first = expired.take();
    var _ = app.session("later");
    String second = expired.take();
    gate.countDown();
    waiting.get();
    assertThat(first).isEqualTo("idle=");
    assertThat(second).isEqualTo("later=");
    assertThat(expired.take() + expired.take()).contains("running=", "waiting=");
  }

  @Test
  void aLookUpStartsTheTimeoutAgain() throws Exception {
    Application app = builder().sessionTimeout(TIMEOUT).build();
    var _ = app.session("k");
    Thread.sleep(TIMEOUT.dividedBy(2));
    long lookedUp = System.nanoTime();
    var _ = app.session("k");
    while (expired.isEmpty()) {
      Thread.sleep(1);
    }
    // If the sleep overran, the first session has expired and the second is still there.
    assertThat(
            System.nanoTime() - lookedUp >= TIMEOUT.toNanos() || app.findSession("k").isPresent())
        .isTrue();
  }

  @Test
  void everyExpiryIsAnnouncedThoughItsQueueIsSmall() {
    var announced = new AtomicInteger();
    Application app =
        builder()
            .on(Session.Expired.class, (_, _) -> announced.incrementAndGet())
            .limit(Session.Expired.class, 1, 1)
            .sessionTimeout(Duration.ofMillis(1))
            .build();
    IntStream.range(0, 1000).forEach(app::session);
    await().untilAtomic(announced, count -> assertThat(count).isEqualTo(1000));
  }

  @Test
  void aCallerThatStallsBeyondTheTimeoutMakesOneSession() throws Exception {
    record SlowKey(Runnable onHash) {
      @Override
      public int hashCode() {
        onHash.run();
        return 1;
      }
    }
    var announced = new LinkedBlockingQueue<Session>();
    Application app =
        builder()
            .on(Session.Expired.class, (_, session) -> announced.add(session))
            .sessionTimeout(TIMEOUT)
            .build();
    // A session that is in use keeps the rounds of expiry going.
    app.session("busy").raise(new Hold());

    var stalls = new AtomicInteger(3);
    Runnable stall =
        () -> LockSupport.parkNanos(stalls.getAndDecrement() > 0 ? 2 * TIMEOUT.toNanos() : 0);

    Session made = app.session(new SlowKey(stall));
    Session first = announced.take();
    gate.countDown();

    assertThat(first).isSameAs(made);
  }

  @Test
  void anExpiredSessionIsLetGo() {
    Application app = system.application("bare").sessionTimeout(Duration.ofMillis(1)).build();
    assertCollected(new WeakReference<>(app.session("k")));
  }

  @Test
  void closeNowLetsTheApplicationGo() {
    assertCollected(closedNow(false));
    assertCollected(closedNow(true));
  }

  private WeakReference<Application> closedNow(boolean busy) {
    Application app = builder().build();
    Session session = app.session("k");
    if (busy) {
      session.raise(new Hold());
      session.raise(new Hold());
    }
    app.closeNow();
    return new WeakReference<>(app);
  }

  private static void assertCollected(WeakReference<?> reference) {
    await()
        .until(
            () -> {
              System.gc();
              return reference.refersTo(null);
            });
  }
}
