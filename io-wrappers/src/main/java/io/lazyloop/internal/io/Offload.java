package io.lazyloop.internal.io;

import static java.util.Objects.requireNonNull;

import io.lazyloop.OffloadPool;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Completion;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** The pools that make the JDK's blocking calls for green threads. They are built at first use. */
public final class Offload {
  public enum Pool {
    FILES,
    NAMES
  }

  private static final class Pools {
    static final OffloadPool FILES =
        OffloadPool.io("lazyloop-files").workers(64).queuePerWorker(256).build();

    /** Has as many workers as stock has carriers, so that slow look-ups hold up no others. */
    static final OffloadPool NAMES = OffloadPool.io("lazyloop-names").workers(256).build();
  }

  private Offload() {}

  /** Whether the caller is a green thread that can unmount. */
  public static boolean isPossible() {
    return Carrier.ofGreenThread() != null && !Completion.isPinned();
  }

  /**
   * Has a worker call the hooked method again, whose hook does nothing on a platform thread.
   * Returns null if no worker took the job, or if it threw anything but the expected exception. The
   * JDK then makes the call in place.
   */
  public static <T, X extends Exception> @Nullable T repeat(
      Pool pool, Class<X> expected, OffloadPool.Job<T, X> job) throws X {
    Completion.reserveStack();
    Future<T> ended = call(pool, job);
    if (ended != null
        && ended.state() == Future.State.FAILED
        && expected.isInstance(ended.exceptionNow())) {
      // The caller's frames say more than the worker's.
      throw expected.cast(ended.exceptionNow().fillInStackTrace());
    }
    return ended != null && ended.state() == Future.State.SUCCESS ? ended.resultNow() : null;
  }

  /** Waits for a job as a {@link Completion}. Returns how it ended, or null if no pool took it. */
  @SuppressWarnings({"FutureReturnValueIgnored", "ThreadPriorityCheck"})
  public static <T> @Nullable Future<T> call(Pool pool, OffloadPool.Job<T, ?> job) {
    Completion ended = new Completion();
    ended.prepare(requireNonNull(Carrier.current()));
    CompletableFuture<T> future;
    try {
      future = (pool == Pool.FILES ? Pools.FILES : Pools.NAMES).submit(job);
    } catch (RejectedExecutionException | LinkageError fullOrUnbuilt) {
      return null;
    }
    try {
      future.whenComplete((result, failure) -> ended.complete());
      ended.await();
    } catch (OutOfMemoryError | LinkageError full) {
      while (!future.isDone()) {
        Thread.yield(); // the job may be using the caller's buffer
      }
    }
    return future;
  }
}
