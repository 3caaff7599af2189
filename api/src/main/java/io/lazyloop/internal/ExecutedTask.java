package io.lazyloop.internal;

import static java.util.Objects.requireNonNull;

import io.lazyloop.DroppableTask;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A task that was given to {@code execute}. It may be a future itself, or wrap one. */
public sealed class ExecutedTask implements Task {
  final Runnable work;

  public ExecutedTask(Runnable work) {
    this.work = requireNonNull(work, "task");
  }

  /** The lane's name is null for an offload pool's task. */
  public static Task of(
      Runnable work, @Nullable UnaryOperator<Runnable> decorator, @Nullable String lane) {
    return decorator == null ? new ExecutedTask(work) : new Decorated(work, decorator, lane);
  }

  public static boolean isOfCompletionService(Runnable work) {
    return work instanceof Future
        && work.getClass().getNestHost() == ExecutorCompletionService.class;
  }

  /** The JDK's wrappers give no way to the future that their caller holds. */
  @Override
  public boolean isDroppable() {
    return !(work instanceof CompletableFuture.AsynchronousCompletionTask
        || isOfCompletionService(work));
  }

  /** The task as it was given, unless it has a way to hear of its drop. */
  public @Nullable Runnable ifUnnotified() {
    return work instanceof DroppableTask || work instanceof Future ? null : work;
  }

  @Override
  public Outcome execute() {
    Future<?> future = work instanceof Future<?> own ? own : null;
    try {
      boolean cancelled = future != null && future.isDone();
      runWork();
      boolean failed = future != null && future.state() == Future.State.FAILED;
      return cancelled ? Outcome.CANCELLED : failed ? Outcome.FAILED : Outcome.COMPLETED;
    } catch (Throwable thrown) {
      Uncaught.report(thrown);
      return Outcome.FAILED;
    }
  }

  void runWork() {
    work.run();
  }

  @Override
  public void drop(Throwable why) {
    if (work instanceof DroppableTask droppable && why instanceof LaneRejectedException refusal) {
      Uncaught.guard(() -> droppable.dropped(refusal));
    } else if (work instanceof Future) {
      fail(why);
    } else {
      Uncaught.report(why);
    }
  }

  @Override
  public void fail(Throwable why) {
    if (work instanceof Future<?> future && isDroppable()) {
      Uncaught.guard(() -> future.cancel(false));
    }
  }

  /** Its result is the news that the decorator did not run it. */
  private static final class Decorated extends ExecutedTask {
    private final Runnable body;
    private final @Nullable String lane;

    // Both written by the thread that runs it.
    private boolean skipped;
    private @Nullable Throwable failure;

    Decorated(Runnable work, UnaryOperator<Runnable> decorator, @Nullable String lane) {
      super(work);
      this.lane = lane;
      body = Task.decorate(decorator, work, () -> skipped = true);
    }

    @Override
    void runWork() {
      try {
        body.run();
      } catch (Throwable thrown) {
        failure = thrown;
        if (skipped && !isDroppable()) {
          Thread.currentThread().interrupt();
          work.run();
        }
        throw thrown;
      }
    }

    @Override
    public boolean hasResult() {
      return skipped && ifUnnotified() == null;
    }

    @Override
    public void deliver() {
      if (lane != null) {
        drop(new LaneRejectedException(lane, Reason.DECORATOR_FAILED).initCause(failure));
      } else if (failure != null) {
        fail(failure);
      }
    }
  }
}
