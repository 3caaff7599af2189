package io.lazyloop.internal.offload;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A bounded lock-free queue of jobs. It has many consumers, because workers take from each other.
 * It is linked, not a ring, because its bound can change and a cancelled job must give up its place
 * at once.
 */
final class OffloadQueue {
  private final Queue<OffloadJob<?>> jobs = new ConcurrentLinkedQueue<>();

  /** Raised before a job is added and lowered after it has left, by any thread. */
  private final AtomicInteger places = new AtomicInteger();

  boolean offer(OffloadJob<?> job, int capacity) {
    if (!reserve(capacity)) {
      return false;
    }
    addReserved(job);
    return true;
  }

  /** Moves the other queue's oldest job here, if there is one and it fits. */
  boolean refillFrom(OffloadQueue other, int capacity) {
    if (other.isEmpty() || !reserve(capacity)) {
      return false;
    }
    OffloadJob<?> job = other.poll();
    if (job == null) {
      places.decrementAndGet();
      return false;
    }
    addReserved(job);
    return true;
  }

  @Nullable OffloadJob<?> poll() {
    OffloadJob<?> job = jobs.poll();
    if (job != null) {
      places.decrementAndGet();
    }
    return job;
  }

  boolean remove(OffloadJob<?> job) {
    boolean removed = jobs.remove(job);
    if (removed) {
      places.decrementAndGet();
    }
    return removed;
  }

  boolean isEmpty() {
    return jobs.isEmpty();
  }

  int size() {
    return places.get();
  }

  private boolean reserve(int capacity) {
    return places.getAndUpdate(taken -> taken < capacity ? taken + 1 : taken) < capacity;
  }

  private void addReserved(OffloadJob<?> job) {
    job.queue = this;
    jobs.add(job);
  }
}
