package io.lazyloop;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.Checks;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The records between a producer and its reader. Unlike a blocking queue it can be ended from
 * either side, also when full. The lock guards all fields.
 *
 * <pre>
 * OPEN -> ENDED      the producer succeeded, failed or was dropped; what it emitted is still read
 * any  -> CANCELLED  the result was closed; nothing more is read or emitted
 * </pre>
 */
final class ResultBuffer<T> implements Result.Sink<T> {
  private enum State {
    OPEN,
    ENDED,
    CANCELLED
  }

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final Queue<T> records = new ArrayDeque<>();
  private final int capacity;
  private State state = State.OPEN;
  private @Nullable Throwable failure;

  ResultBuffer(int capacity) {
    this.capacity = Checks.atLeast(1, capacity, "ahead");
  }

  @Override
  public void emit(T record) throws InterruptedException {
    requireNonNull(record, "record");
    lock.lockInterruptibly();
    try {
      while (state == State.OPEN && records.size() >= capacity) {
        changed.await();
      }
      if (state != State.OPEN) {
        throw closed();
      }
      records.add(record);
      changed.signalAll();
    } finally {
      lock.unlock();
    }
  }

  /** Returns null after the last record of a producer that succeeded. */
  @Nullable T take() throws ExecutionException, InterruptedException {
    lock.lockInterruptibly();
    try {
      while (state == State.OPEN && records.isEmpty()) {
        changed.await();
      }
      if (state == State.CANCELLED) {
        throw closed();
      }
      if (records.isEmpty() && failure != null) {
        throw new ExecutionException(failure);
      }
      changed.signalAll();
      return records.poll();
    } finally {
      lock.unlock();
    }
  }

  void end(List<? extends T> lastRecords, @Nullable Throwable cause) {
    lock.lock();
    try {
      if (state == State.OPEN) {
        state = State.ENDED;
        records.addAll(lastRecords);
        failure =
            cause instanceof CompletionException && cause.getCause() != null
                ? cause.getCause()
                : cause;
        changed.signalAll();
      }
    } finally {
      lock.unlock();
    }
  }

  void cancel() {
    lock.lock();
    try {
      state = State.CANCELLED;
      records.clear();
      changed.signalAll();
    } finally {
      lock.unlock();
    }
  }

  private static CancellationException closed() {
    return new CancellationException("the result is closed");
  }
}
