package io.lazyloop.internal.machine;

import io.lazyloop.bridge.Niceness;
import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.loop.ParkingIo;
import io.lazyloop.internal.policy.Tuning;
import io.lazyloop.internal.sync.Parker;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * A thread of normal priority that starts threads and processes for lowered carriers. It exists
 * from the first time that a carrier is to be lowered, and never ends: a child process may have
 * asked to die with it.
 */
public final class Spawner implements Runnable {
  /** Any lowered carrier adds, and this thread takes. */
  private final Queue<Runnable> calls = new ConcurrentLinkedQueue<>();

  private final Parker parker = new ParkingIo();

  /** Whether carriers may be lowered. Set by this thread, once it has found that out. */
  volatile boolean isServing;

  @Override
  public void run() {
    isServing = Niceness.canBeRaised();
    while (isServing) {
      for (Runnable call; (call = calls.poll()) != null; ) {
        call.run();
      }
      parker.await(Parker.FOREVER);
    }
  }

  /** Makes the call on this thread, and returns when it is done. The caller stays mounted. */
  public <T extends @Nullable Object> Future<T> call(Callable<T> spawn) {
    FutureTask<T> task = new FutureTask<>(spawn);
    // The task counts as done a moment before it has its result, and would then yield for that.
    FutureTask<Boolean> finished = new FutureTask<>(task, true);
    calls.add(finished);
    parker.wake();
    while (!finished.isDone()) {
      Jdk.pausePlatformThread(Tuning.POLL_GAP_NANOS);
    }
    return task;
  }
}
