package io.lazyloop.internal.lane;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A FIFO that links the jobs themselves, so that one can leave from the middle at once. */
final class JobList {
  private @Nullable Job first;
  private @Nullable Job last;
  private int size;

  int size() {
    return size;
  }

  @Nullable Job first() {
    return first;
  }

  void add(Job job) {
    if (last == null) {
      first = job;
    } else {
      job.previous = last;
      last.next = job;
    }
    last = job;
    size++;
  }

  @Nullable Job poll() {
    Job job = first;
    if (job != null) {
      remove(job);
    }
    return job;
  }

  void remove(Job job) {
    Job before = job.previous;
    Job after = job.next;
    if (before == null) {
      first = after;
    } else {
      before.next = after;
    }
    if (after == null) {
      last = before;
    } else {
      after.previous = before;
    }
    job.previous = null;
    job.next = null;
    size--;
  }

  /** Adds the jobs to a list that stays valid while they are removed from this one. */
  void copyTo(List<Job> copy) {
    for (Job job = first; job != null; job = job.next) {
      copy.add(job);
    }
  }
}
