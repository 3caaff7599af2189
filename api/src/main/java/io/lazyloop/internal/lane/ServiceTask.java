package io.lazyloop.internal.lane;

import io.lazyloop.internal.ExecutedTask;
import io.lazyloop.internal.SubmittedTask;
import java.util.concurrent.Callable;
import java.util.concurrent.RunnableFuture;

/**
 * The future of a completion service. The service has the lane make it, and at once executes a
 * wrapper that gives no way back to it. So a thread-local carries it between the two calls.
 */
public final class ServiceTask<T> extends SubmittedTask<T> implements RunnableFuture<T> {
  private static final ThreadLocal<ServiceTask<?>> LAST_MADE = new ThreadLocal<>();

  public ServiceTask(Gate gate, Callable<T> work) {
    super(work, gate.lane().settings.decorator());
    LAST_MADE.set(this);
  }

  /** Executes the future in the place of its wrapper. Returns false for any other task. */
  public static boolean executeUnwrapped(Gate gate, Runnable wrapper) {
    ServiceTask<?> made = ExecutedTask.isOfCompletionService(wrapper) ? LAST_MADE.get() : null;
    if (made != null) {
      LAST_MADE.remove();
      gate.execute(gate.jobOf(made));
      // The wrapper finds its future done, and only queues it for the service's take.
      var _ = made.whenComplete((_, _) -> wrapper.run());
    }
    return made != null;
  }

  @Override
  public void run() {}
}
