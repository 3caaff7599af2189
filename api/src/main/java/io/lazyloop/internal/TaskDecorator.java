package io.lazyloop.internal;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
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

  /** The result throws if the decorator did not run the task, which would otherwise be lost. */
  public Runnable decorate(Runnable task) {
    if (decorator == null) {
      return task;
    }
    Witness witness = new Witness(task);
    Runnable decorated = requireNonNull(decorator.apply(witness), "taskDecorator returned null");
    return () -> {
      decorated.run();
      if (!witness.ran) {
        throw new IllegalStateException("taskDecorator did not run the task on the given thread");
      }
    };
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

  private static final class Witness implements Runnable {
    private final Runnable task;

    /** Written by the thread that runs the task. */
    private boolean ran;

    Witness(Runnable task) {
      this.task = task;
    }

    @Override
    public void run() {
      try {
        task.run();
      } finally {
        ran = true;
      }
    }
  }
}
