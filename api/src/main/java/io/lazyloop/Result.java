package io.lazyloop;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The answer of some work: any number of records, closed by a success or a failure. It is read
 * once, as a {@linkplain #value single value}, as a {@linkplain #list list}, or {@linkplain
 * #forEach record by record}. The producer gets only a few records ahead of the reader, and then
 * waits.
 *
 * <p>Reading closes the result, however it ends. Close a result that will not be read, or its
 * producer waits for ever. Records are never null.
 *
 * @param <T> the records' type
 */
public final class Result<T> implements AutoCloseable {
  private final ResultBuffer<T> buffer;
  private final CompletableFuture<?> producer;

  /** Set by the one reader. */
  private final AtomicBoolean claimed = new AtomicBoolean();

  /** Whether all the records come as the future completes. */
  private boolean ofFuture;

  private Result(ResultBuffer<T> buffer, CompletableFuture<?> producer) {
    this.buffer = buffer;
    this.producer = producer;
  }

  /**
   * Makes a result of records that are at hand.
   *
   * @param <T> the records' type
   * @param records the records, in order
   * @return a result that has succeeded
   */
  public static <T> Result<T> of(Collection<? extends T> records) {
    ResultBuffer<T> buffer = new ResultBuffer<>(1);
    buffer.end(List.copyOf(records), null);
    return new Result<>(buffer, CompletableFuture.completedFuture(null));
  }

  /**
   * Makes a result of a future's outcome: one record, none for null, or its failure.
   *
   * @param <T> the record's type
   * @param future is cancelled if the result is closed first
   * @return the result
   */
  public static <T> Result<T> from(CompletableFuture<? extends T> future) {
    Result<T> result = endedBy(future, new ResultBuffer<T>(1));
    result.ofFuture = true;
    return result;
  }

  /**
   * Starts a producer on a lane, where it keeps its slot while it waits for the reader. So read the
   * result from outside that lane, which readers could otherwise fill.
   *
   * @param <T> the records' type
   * @param lane a lane, or one of its bands
   * @param ahead how many records may lie unread, at least 1
   * @param producer emits the records
   * @return the result, which fails if the lane drops the producer
   * @throws LaneRejectedException if the lane is full or closed
   */
  public static <T> Result<T> produce(Entrance lane, int ahead, Producer<T> producer) {
    ResultBuffer<T> buffer = new ResultBuffer<>(ahead);
    return endedBy(lane.submit(emitting(producer, buffer)::run), buffer);
  }

  /**
   * Starts a producer on an offload pool, where it keeps its worker while it waits for the reader.
   *
   * @param <T> the records' type
   * @param pool the pool
   * @param ahead how many records may lie unread, at least 1
   * @param producer emits the records
   * @return the result
   * @throws java.util.concurrent.RejectedExecutionException if the pool is full or closed
   */
  public static <T> Result<T> produce(OffloadPool pool, int ahead, Producer<T> producer) {
    ResultBuffer<T> buffer = new ResultBuffer<>(ahead);
    return endedBy(pool.submit(emitting(producer, buffer)), buffer);
  }

  @SuppressWarnings("NullAway") // Null is "no further record" to endedBy.
  private static <T> OffloadPool.Job<T, Exception> emitting(Producer<T> producer, Sink<T> sink) {
    requireNonNull(producer, "producer");
    return () -> {
      producer.produce(sink);
      return null;
    };
  }

  private static <T> Result<T> endedBy(
      CompletableFuture<? extends T> work, ResultBuffer<T> buffer) {
    var _ =
        work.whenComplete(
            (last, failure) -> buffer.end(last == null ? List.of() : List.of(last), failure));
    return new Result<>(buffer, work);
  }

  /**
   * Waits for the only record, and for the success that closes it.
   *
   * @return the record
   * @throws ExecutionException if the producer failed
   * @throws InterruptedException if interrupted while waiting
   * @throws NoSuchElementException if there is no record
   * @throws IllegalStateException if there is a second
   */
  public T value() throws ExecutionException, InterruptedException {
    List<T> only = new ArrayList<>(1);
    forEach(
        record -> {
          if (!only.isEmpty()) {
            throw new IllegalStateException("the result has more than one record");
          }
          only.add(record);
        });
    if (only.isEmpty()) {
      throw new NoSuchElementException("the result has no record");
    }
    return only.getFirst();
  }

  /**
   * Waits for all the records.
   *
   * @return an unmodifiable list of them
   * @throws ExecutionException if the producer failed
   * @throws InterruptedException if interrupted while waiting
   */
  public List<T> list() throws ExecutionException, InterruptedException {
    List<T> all = new ArrayList<>();
    forEach(all::add);
    return List.copyOf(all);
  }

  /**
   * Hands each record to a callback on the caller's thread, and returns on the producer's success.
   *
   * @param <X> what the callback throws
   * @param callback takes the records, in order
   * @throws X if the callback did
   * @throws ExecutionException if the producer failed, once its earlier records have been read
   * @throws InterruptedException if interrupted while waiting
   * @throws java.util.concurrent.CancellationException if the result was closed before its end
   */
  public <X extends Exception> void forEach(Callback<? super T, X> callback)
      throws X, ExecutionException, InterruptedException {
    claim(callback);
    read(callback);
  }

  /**
   * As {@link #forEach}, on a new virtual thread.
   *
   * @param callback takes the records, in order
   * @return completes after the last callback: with success, or with what the producer or the
   *     callback threw. Cancelling it closes the result.
   */
  public CompletableFuture<Void> forEachAsync(Callback<? super T, ?> callback) {
    claim(callback);
    CompletableFuture<Void> closing = new CompletableFuture<>();
    var _ = closing.whenComplete((_, _) -> close());
    Runnable reader =
        () -> {
          try {
            read(callback);
            closing.complete(null);
          } catch (ExecutionException failure) {
            closing.completeExceptionally(requireNonNullElse(failure.getCause(), failure));
          } catch (Throwable failure) {
            closing.completeExceptionally(failure);
          }
        };
    Thread.ofVirtual().name("lazyloop-result").start(reader);
    return closing;
  }

  /** Discards unread records and cancels the producer, interrupting it if it runs. */
  @Override
  public void close() {
    buffer.cancel();
    producer.cancel(true);
  }

  private void claim(Callback<?, ?> callback) {
    requireNonNull(callback, "callback");
    if (claimed.getAndSet(true)) {
      throw new IllegalStateException("a result can be read only once");
    }
  }

  private <X extends Exception> void read(Callback<? super T, X> callback)
      throws X, ExecutionException, InterruptedException {
    try {
      if (ofFuture) {
        // An event handler lends its slots only if it waits through the future itself.
        producer.handle((_, _) -> true).get();
      }
      for (T record = buffer.take(); record != null; record = buffer.take()) {
        callback.accept(record);
      }
    } finally {
      close();
    }
  }

  /**
   * Makes a result's records. Returning closes the result with success, and throwing with failure.
   *
   * @param <T> the records' type
   */
  @FunctionalInterface
  public interface Producer<T> {
    /**
     * Emits the records.
     *
     * @param sink takes them
     * @throws Exception to fail the result
     */
    void produce(Sink<T> sink) throws Exception;
  }

  /**
   * Where a producer puts its records.
   *
   * @param <T> the records' type
   */
  public interface Sink<T> {
    /**
     * Adds a record, waiting while the reader is too far behind.
     *
     * @param record not null
     * @throws InterruptedException if interrupted
     * @throws java.util.concurrent.CancellationException if the result has been closed
     */
    void emit(T record) throws InterruptedException;
  }

  /**
   * Takes a result's records one at a time. It may block.
   *
   * @param <T> the records' type
   * @param <X> the checked exception that it may throw
   */
  @FunctionalInterface
  public interface Callback<T, X extends Exception> {
    /**
     * Takes a record.
     *
     * @param record the next one
     * @throws X to stop reading
     */
    void accept(T record) throws X;
  }
}
