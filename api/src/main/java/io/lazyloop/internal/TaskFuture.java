package io.lazyloop.internal;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The future that somebody may be waiting on for a task that was given to {@code execute}.
 *
 * <p>Usually that is the task itself, as with a {@code FutureTask}. But the tasks that {@code
 * CompletableFuture} and {@code ExecutorCompletionService} make only wrap the future that their
 * caller holds, and cancelling such a task leaves that caller waiting for ever.
 */
public final class TaskFuture {
  private static final Class<?> MINIMAL_STAGE = CompletableFuture.completedStage(0).getClass();

  private final Future<?> task;

  /** The future that the task wraps, if it is a task of {@code CompletableFuture}. */
  private final @Nullable CompletableFuture<?> stage;

  private final boolean reachable;

  private TaskFuture(Future<?> task, @Nullable CompletableFuture<?> stage, boolean reachable) {
    this.task = task;
    this.stage = stage;
    this.reachable = reachable;
  }

  /** Returns null for a task that has no future. */
  public static @Nullable TaskFuture of(Runnable task) {
    if (!(task instanceof Future<?> future)) {
      return null;
    }
    if (task.getClass().getNestHost() != CompletableFuture.class) {
      return new TaskFuture(future, null, !isOfCompletionService(task));
    }
    CompletableFuture<?> stage = StageFinder.stageOf(task);
    // A minimal stage refuses every way of completing it.
    return stage == null || stage.getClass() == MINIMAL_STAGE
        ? new TaskFuture(future, null, false)
        : new TaskFuture(future, stage, true);
  }

  public static boolean isOfCompletionService(Runnable task) {
    return task instanceof Future
        && task.getClass().getNestHost() == ExecutorCompletionService.class;
  }

  /** Whether {@link #fail} reaches the caller. If not, only running the task ends its wait. */
  public boolean isReachable() {
    return reachable;
  }

  /** Fails the future, or cancels one that cannot be given a failure. */
  public void fail(Throwable why) {
    try {
      if (stage != null) {
        stage.completeExceptionally(why);
      } else if (reachable) {
        task.cancel(false);
      }
    } catch (Throwable fromUsersSubclass) {
      Uncaught.report(fromUsersSubclass);
    }
  }

  public boolean isDone() {
    return (stage != null ? stage : task).isDone();
  }

  /** Whether the task has put a failure into its future, where the executor does not see it. */
  public boolean hasFailed() {
    return (stage != null ? stage : task).state() == Future.State.FAILED;
  }

  /** Calls back once the future is done, if it is of a kind that tells. */
  public void whenDone(Runnable callback) {
    if (stage != null) {
      var _ = stage.handle((_, _) -> run(callback));
    }
  }

  private static boolean run(Runnable callback) {
    callback.run();
    return true;
  }

  /**
   * Finds the stage that a task of {@code CompletableFuture} completes. The task has no accessor
   * for it, but is serializable, and serialization shows each field's value to {@link
   * #replaceObject}. The stage is the first future among them. Nothing is written, and no field is
   * followed.
   */
  private static final class StageFinder extends ObjectOutputStream {
    private final Runnable task;
    private @Nullable CompletableFuture<?> stage;

    private StageFinder(Runnable task) throws IOException {
      super(OutputStream.nullOutputStream());
      this.task = task;
      enableReplaceObject(true);
    }

    static @Nullable CompletableFuture<?> stageOf(Runnable task) {
      try (StageFinder finder = new StageFinder(task)) {
        finder.writeObject(task);
        return finder.stage;
      } catch (IOException notSerializable) {
        return null;
      }
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // It must be the very task that is being written.
    protected @Nullable Object replaceObject(Object value) {
      if (stage == null && value instanceof CompletableFuture<?> future) {
        stage = future;
      }
      return value == task ? value : null;
    }

    @Override
    protected void writeClassDescriptor(ObjectStreamClass descriptor) {
      // Nobody reads the stream, and descriptors would be most of its cost.
    }
  }
}
