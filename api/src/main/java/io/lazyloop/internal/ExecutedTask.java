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
public final class ExecutedTask implements Task {
  private final Runnable work;
  private final Runnable body;
  private final @Nullable String lane;

  // Both written by the thread that runs it.
  private boolean skipped;
  private @Nullable Throwable failure;

  /** The lane's name is null for an offload pool's task. */
  public ExecutedTask(
      Runnable work, @Nullable UnaryOperator<Runnable> decorator, @Nullable String lane) {
    this.work = requireNonNull(work, "task");
    this.lane = lane;
    body = decorator == null ? work : Task.decorate(decorator, work, this::skip);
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
      body.run();
      boolean failed = future != null && future.state() == Future.State.FAILED;
      return cancelled ? Outcome.CANCELLED : failed ? Outcome.FAILED : Outcome.COMPLETED;
    } catch (Throwable thrown) {
      failure = thrown;
      Uncaught.report(thrown);
      return Outcome.FAILED;
    }
  }

  private void skip() {
    skipped = isDroppable();
    if (!skipped) {
      Thread.currentThread().interrupt();
      work.run();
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
}
