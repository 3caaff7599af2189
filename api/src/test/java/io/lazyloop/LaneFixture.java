package io.lazyloop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lazyloop.LaneRejectedException.Reason;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the lane tests share. Nothing here depends on how fast the machine is. */
final class LaneFixture {
  static final Runnable NOTHING = () -> {};

  private LaneFixture() {}

  /** A task that holds its slot, through interrupts, until it is closed. */
  static final class Plug implements Runnable, AutoCloseable {
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private final CompletableFuture<Boolean> pulled = new CompletableFuture<>();

    static Plug in(Executor lane) {
      Plug plug = new Plug();
      lane.execute(plug);
      plug.started.join();
      return plug;
    }

    @Override
    public void run() {
      started.complete(true);
      pulled.join();
    }

    @Override
    public void close() {
      pulled.complete(true);
    }
  }

  interface Blocking {
    void run() throws Exception;
  }

  static Lane lane(int limit, int queueCapacity) {
    return Lane.builder("test").limit(limit).queueCapacity(queueCapacity).build();
  }

  static Runnable unchecked(Blocking body) {
    return () -> {
      try {
        body.run();
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    };
  }

  static <T> Future<T> inBackground(Callable<T> body) {
    FutureTask<T> result = new FutureTask<>(body);
    Thread.startVirtualThread(result);
    return result;
  }

  /** Starts a post from outside, and returns once it is waiting for room. */
  static Future<Boolean> waitingPost(Lane lane, Priority band, Runnable task) {
    int before = lane.stats().waiting();
    Future<Boolean> post =
        inBackground(
            () -> {
              lane.band(band).post(task);
              return true;
            });
    awaitThat(() -> lane.stats().waiting() > before);
    return post;
  }

  /** The test's own timeout bounds the wait, by interrupting it. */
  static void awaitThat(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(Thread.currentThread().isInterrupted()).as("timed out").isFalse();
      LockSupport.parkNanos(200_000);
    }
  }

  static void assertRejected(Reason reason, ThrowingCallable call) {
    assertThatExceptionOfType(LaneRejectedException.class)
        .isThrownBy(call)
        .extracting(LaneRejectedException::reason)
        .isEqualTo(reason);
  }

  static void assertFailsWith(Reason reason, Future<?> future) {
    assertThat(catchThrowable(future::get))
        .cause()
        .isInstanceOfSatisfying(
            LaneRejectedException.class, why -> assertThat(why.reason()).isEqualTo(reason));
  }
}
