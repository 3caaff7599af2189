package io.lazyloop.internal;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A FIFO that links the jobs themselves, so that one can leave from the middle at once. */
public final class JobQueue<T extends JobQueue.Entry<T>> {
  /** A job, which is in at most one queue at a time. */
  public abstract static class Entry<T> {
    @Nullable T previous;
    @Nullable T next;
  }

  private @Nullable T first;
  private @Nullable T last;
  private int size;

  public int size() {
    return size;
  }

  public @Nullable T first() {
    return first;
  }

  public @Nullable T after(T job) {
    return job.next;
  }

  public void add(T job) {
    if (last == null) {
      first = job;
    } else {
      job.previous = last;
      last.next = job;
    }
    last = job;
    size++;
  }

  public void remove(T job) {
    if (job.previous == null) {
      first = job.next;
    } else {
      job.previous.next = job.next;
    }
    if (job.next == null) {
      last = job.previous;
    } else {
      job.next.previous = job.previous;
    }
    job.previous = null;
    job.next = null;
    size--;
  }

  /** A copy, which stays valid while jobs are removed. */
  public List<T> toList() {
    List<T> copy = new ArrayList<>(size);
    for (T job = first; job != null; job = job.next) {
      copy.add(job);
    }
    return copy;
  }
}
