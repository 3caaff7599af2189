package io.lazyloop;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.Checks;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The records between a producer and its reader. Unlike a blocking queue it can be ended from
 * either side, also when full. Its monitor guards all fields.
 *
 * <pre>
 * open -> ended      the producer succeeded, failed or was dropped; what it emitted is still read
 * any  -> cancelled  the result was closed; nothing more is read or emitted
 * </pre>
 */
final class ResultBuffer<T> implements Result.Sink<T> {
  private final Queue<T> records = new ArrayDeque<>();
  private final int capacity;
  private boolean ended;
  private boolean cancelled;
  private @Nullable Throwable failure;

  ResultBuffer(int capacity) {
    this.capacity = Checks.atLeast(1, capacity, "ahead");
  }

  @Override
  public synchronized void emit(T record) throws InterruptedException {
    requireNonNull(record, "record");
    await(() -> records.size() < capacity);
    if (ended) {
      throw new CancellationException("the result is closed");
    }
    records.add(record);
  }

  /** Returns null after the last record of a producer that succeeded. */
  synchronized @Nullable T take() throws ExecutionException, InterruptedException {
    await(() -> !records.isEmpty());
    if (cancelled) {
      throw new CancellationException("the result is closed");
    }
    if (records.isEmpty() && failure != null) {
      throw new ExecutionException(failure);
    }
    return records.poll();
  }

  /** Waits for the caller's turn or the end, and has the other side look again afterwards. */
  private void await(BooleanSupplier turn) throws InterruptedException {
    Checks.notInterrupted();
    while (!ended && !turn.getAsBoolean()) {
      wait();
    }
    notifyAll();
  }

  synchronized void end(List<? extends T> lastRecords, @Nullable Throwable cause) {
    if (!ended) {
      ended = true;
      records.addAll(lastRecords);
      failure =
          cause instanceof CompletionException && cause.getCause() != null
              ? cause.getCause()
              : cause;
      notifyAll();
    }
  }

  synchronized void cancel() {
    ended = true;
    cancelled = true;
    records.clear();
    notifyAll();
  }
}
