package io.lazyloop.internal;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Applies a user's {@code taskDecorator}. The poster calls it, while it holds no lock. */
public final class TaskDecorator {
  public static final TaskDecorator NONE = new TaskDecorator(null);

  private final @Nullable UnaryOperator<Runnable> decorator;

  private TaskDecorator(@Nullable UnaryOperator<Runnable> decorator) {
    this.decorator = decorator;
  }

  public static TaskDecorator of(UnaryOperator<Runnable> decorator) {
    return new TaskDecorator(requireNonNull(decorator, "decorator"));
  }

  /** As below, for a task that has nobody to tell but its future. */
  public Runnable decorate(Runnable task) {
    return decorate(task, _ -> {});
  }

  /**
   * Either the task runs once, or {@code onSkipped} is told once why it did not, whatever the
   * decorator does. In the second case the result throws.
   */
  public Runnable decorate(Runnable task, Consumer<Throwable> onSkipped) {
    if (decorator == null) {
      return task;
    }
    AtomicBoolean claimed = new AtomicBoolean();
    Runnable once =
        () -> {
          if (!claimed.getAndSet(true)) {
            task.run();
          }
        };
    Runnable decorated = requireNonNull(decorator.apply(once), "taskDecorator returned null");
    return () -> {
      try {
        decorated.run();
        if (!claimed.get()) {
          throw new IllegalStateException("taskDecorator did not run the task on the given thread");
        }
      } catch (Throwable failure) {
        if (!claimed.getAndSet(true)) {
          skip(task, failure, onSkipped);
        }
        throw failure;
      }
    };
  }

  /** A task whose future is out of reach has to run, as it does after a forced shutdown. */
  private static void skip(Runnable task, Throwable why, Consumer<Throwable> onSkipped) {
    TaskFuture future = TaskFuture.of(task);
    if (future == null || future.isReachable()) {
      onSkipped.accept(why);
    } else {
      Thread.currentThread().interrupt();
      task.run();
    }
  }

  /** The result returns or throws what the task did, once the decorator has cleaned up. */
  public <T extends @Nullable Object> Callable<T> decorate(Callable<T> task) {
    if (decorator == null) {
      return task;
    }
    FutureTask<T> outcome = new FutureTask<>(task);
    Runnable decorated = decorate(outcome);
    return () -> {
      decorated.run();
      if (outcome.state() != FutureTask.State.FAILED) {
        return outcome.resultNow();
      }
      throw TaskDecorator.<Exception>asThrown(outcome.exceptionNow());
    };
  }

  @SuppressWarnings("unchecked") // X is erased, so an Error passes as it is.
  private static <X extends Throwable> Exception asThrown(Throwable failure) throws X {
    throw (X) failure;
  }
}
