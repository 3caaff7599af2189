package io.lazyloop.internal.lane;

import io.lazyloop.Priority;
import io.lazyloop.Quotas;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A lane's jobs that have no slot yet, by priority band. Delayed jobs have a place in the delay
 * queue. Waiting jobs found it full, and their posters are parked. The dispatcher's lock guards it.
 */
@SuppressWarnings("EnumOrdinal") // Priority is declared in rising order.
final class PendingJobs {
  private static final Priority[] BANDS = Priority.values();

  private final JobList[] delayed = {new JobList(), new JobList(), new JobList()};
  private final JobList[] waiting = {new JobList(), new JobList(), new JobList()};
  private final int[] places = new int[BANDS.length];
  private Quotas quotas;
  private int delayedCount;
  private int waitingCount;

  PendingJobs(int capacity, Quotas quotas) {
    this.quotas = quotas;
    resize(capacity, quotas);
  }

  void resize(int capacity, Quotas quotas) {
    this.quotas = quotas;
    for (Priority band : BANDS) {
      places[band.ordinal()] = quotas.places(band, capacity);
    }
  }

  int capacity() {
    return places[Priority.HIGH.ordinal()];
  }

  Quotas quotas() {
    return quotas;
  }

  int delayedCount() {
    return delayedCount;
  }

  int waitingCount() {
    return waitingCount;
  }

  boolean isEmpty() {
    return delayedCount == 0 && waitingCount == 0;
  }

  /**
   * Returns the highest band whose quota has no room for a job of this band, or null if there is
   * room. The quota of HIGH is the whole queue.
   */
  @Nullable Priority fullQuotaFor(Priority band) {
    int used = delayedCount;
    for (int index = BANDS.length - 1; index >= band.ordinal(); index--) {
      if (used >= places[index]) {
        return BANDS[index];
      }
      used -= delayed[index].size();
    }
    return null;
  }

  void addDelayed(Job job) {
    job.state = Job.State.DELAYED;
    delayed[job.band.ordinal()].add(job);
    delayedCount++;
  }

  void addWaiting(Job job) {
    job.state = Job.State.WAITING;
    waiting[job.band.ordinal()].add(job);
    waitingCount++;
  }

  void remove(Job job) {
    if (job.state == Job.State.DELAYED) {
      delayed[job.band.ordinal()].remove(job);
      delayedCount--;
    } else {
      waiting[job.band.ordinal()].remove(job);
      waitingCount--;
    }
  }

  /**
   * Returns the job that should get the next slot. Waiting jobs count too, because a lane with a
   * queue capacity of 0 has no others.
   */
  Job next() {
    for (int index = BANDS.length - 1; index >= 0; index--) {
      Job job = delayed[index].size() > 0 ? delayed[index].first() : waiting[index].first();
      if (job != null) {
        return job;
      }
    }
    throw new IllegalStateException("no job is pending");
  }

  /** The waiting post that should get a place, if one is free for it. */
  @Nullable Job nextToDelay() {
    for (int index = BANDS.length - 1; waitingCount > 0 && index >= 0; index--) {
      if (waiting[index].size() > 0 && fullQuotaFor(BANDS[index]) == null) {
        return waiting[index].first();
      }
    }
    return null;
  }

  /** A lane has one deadline, so each band is in order of expiry. */
  @Nullable Job firstToExpire() {
    Job soonest = null;
    for (JobList band : delayed) {
      Job job = band.first();
      while (job != null && !job.isDroppable()) {
        job = job.next;
      }
      if (job != null && (soonest == null || job.expiresAtNanos - soonest.expiresAtNanos < 0)) {
        soonest = job;
      }
    }
    return soonest;
  }

  List<Job> delayedJobs() {
    return highestFirst(delayed);
  }

  List<Job> waitingJobs() {
    return highestFirst(waiting);
  }

  private static List<Job> highestFirst(JobList[] bands) {
    List<Job> jobs = new ArrayList<>();
    for (int index = bands.length - 1; index >= 0; index--) {
      bands[index].copyTo(jobs);
    }
    return jobs;
  }
}
