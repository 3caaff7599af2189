package io.lazyloop.internal.entrance;

import io.lazyloop.Priority;
import io.lazyloop.internal.lane.LaneCore;
import java.util.concurrent.Callable;
import java.util.concurrent.RunnableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A task of an {@link java.util.concurrent.ExecutorCompletionService}. The service has the executor
 * make this future, and at once executes a wrapper that runs it and then queues it for {@code
 * take}. The wrapper gives no way back to the future, so a thread-local carries it between the two
 * calls. The lane then treats the future as a submitted task, and runs the wrapper once it is done.
 */
final class CompletionServiceTask<T> extends LaneFuture<T> implements RunnableFuture<T> {
  private static final ThreadLocal<CompletionServiceTask<?>> LAST_MADE = new ThreadLocal<>();

  private CompletionServiceTask(LaneCore lane, Priority band, Callable<T> callable) {
    super(lane, band, callable);
  }

  static <T> RunnableFuture<T> make(LaneCore lane, Priority band, Callable<T> callable) {
    var task = new CompletionServiceTask<>(lane, band, callable);
    LAST_MADE.set(task);
    return task;
  }

  /** Returns null if the service was given some other executor, which passes its tasks on. */
  static @Nullable LaneFuture<?> takeLastMade() {
    LaneFuture<?> task = LAST_MADE.get();
    LAST_MADE.remove();
    return task;
  }

  @Override
  public void run() {
    // Only the wrapper calls this, and only after the task has ended.
  }
}
