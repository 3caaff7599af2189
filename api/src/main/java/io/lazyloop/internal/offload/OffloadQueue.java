package io.lazyloop.internal.offload;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A bounded lock-free queue of jobs. It has many consumers, because workers take from each other.
 * It is linked, not a ring, because its bound can change and a cancelled job must give up its place
 * at once.
 */
final class OffloadQueue {
  private final Queue<OffloadJob<?>> jobs = new ConcurrentLinkedQueue<>();

  // Any thread takes a place before it adds a job, and frees it after the job has left. The totals
  // are kept apart so that a poster can tell whether a place came free while it looked elsewhere.
  private final AtomicLong placesTaken = new AtomicLong();
  private final AtomicLong placesFreed = new AtomicLong();

  boolean offer(OffloadJob<?> job, int capacity) {
    if (!reserve(capacity)) {
      return false;
    }
    addReserved(job);
    return true;
  }

  /** Moves the other queue's oldest job here and returns it, if there is one and it fits. */
  @Nullable OffloadJob<?> refillFrom(OffloadQueue other, int capacity) {
    if (other.isEmpty() || !reserve(capacity)) {
      return null;
    }
    OffloadJob<?> job = other.poll();
    if (job == null) {
      placesFreed.incrementAndGet();
    } else {
      addReserved(job);
    }
    return job;
  }

  @Nullable OffloadJob<?> poll() {
    OffloadJob<?> job = jobs.poll();
    if (job != null) {
      placesFreed.incrementAndGet();
    }
    return job;
  }

  boolean remove(OffloadJob<?> job) {
    boolean removed = jobs.remove(job);
    if (removed) {
      placesFreed.incrementAndGet();
    }
    return removed;
  }

  boolean isEmpty() {
    return jobs.isEmpty();
  }

  int size() {
    return Math.clamp(placesTaken.get() - placesFreed.get(), 0, Integer.MAX_VALUE);
  }

  long placesFreed() {
    return placesFreed.get();
  }

  private boolean reserve(int capacity) {
    while (true) {
      long taken = placesTaken.get();
      // Freed places are read last, so the difference can be too low only if the swap then fails.
      if (taken - placesFreed.get() >= capacity) {
        return false;
      }
      if (placesTaken.compareAndSet(taken, taken + 1)) {
        return true;
      }
    }
  }

  private void addReserved(OffloadJob<?> job) {
    job.queue = this;
    jobs.add(job);
  }
}
