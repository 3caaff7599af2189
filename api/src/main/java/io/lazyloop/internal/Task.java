package io.lazyloop.internal;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;

/**
 * Work as a lane or an offload pool sees it. Neither calls these methods under its lock.
 *
 * <pre>
 * accepted  execute  ran     it holds a slot or a worker meanwhile
 * ran       deliver  ended   if it has a result; the slot is free by then
 * accepted  drop     ended   expired, or removed by a forced shutdown
 * </pre>
 */
public interface Task {
  enum Outcome {
    COMPLETED,
    FAILED,
    CANCELLED,
    EXPIRED
  }

  /** Does the work, and throws nothing. */
  Outcome execute();

  /** Whether, having run, it has something to {@link #deliver}. */
  default boolean hasResult() {
    return false;
  }

  default void deliver() {}

  /** Tells the owner that there will be no result. */
  void drop(Throwable why);

  /** Fails the task's future, if it has one, though the task may still be running. */
  default void fail(Throwable why) {}

  /** False if only running the task ends its caller's wait. */
  default boolean isDroppable() {
    return true;
  }

  /**
   * Applies a user's {@code taskDecorator}. Whatever that does, either the work runs once, or
   * {@code onSkipped} does. In the second case the result throws.
   */
  static Runnable decorate(UnaryOperator<Runnable> decorator, Runnable work, Runnable onSkipped) {
    AtomicBoolean claimed = new AtomicBoolean();
    Runnable once =
        () -> {
          if (!claimed.getAndSet(true)) {
            work.run();
          }
        };
    Runnable decorated = requireNonNull(decorator.apply(once), "taskDecorator returned null");
    return () -> {
      try {
        decorated.run();
        if (!claimed.get()) {
          throw new IllegalStateException("taskDecorator did not run the task on the given thread");
        }
      } finally {
        if (!claimed.getAndSet(true)) {
          onSkipped.run();
        }
      }
    };
  }
}
