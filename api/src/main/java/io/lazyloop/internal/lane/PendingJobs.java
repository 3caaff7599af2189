package io.lazyloop.internal.lane;

import io.lazyloop.Priority;
import io.lazyloop.Quotas;
import io.lazyloop.internal.JobQueue;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A lane's jobs that have no slot yet, by priority band. Delayed jobs have a place in the delay
 * queue. Waiting jobs found it full, and their posters are parked. The dispatcher's lock guards it.
 */
@SuppressWarnings("EnumOrdinal") // Priority is declared in rising order.
final class PendingJobs {
  private static final Priority[] BANDS = Priority.values();

  /** The index, above the bands, of the jobs that go first. */
  private static final int FIRST = BANDS.length;

  private final JobQueue<Job>[] delayed = newQueues();
  private final JobQueue<Job>[] waiting = newQueues();
  private final int[] places = new int[BANDS.length];
  private Quotas quotas = Quotas.NONE;
  private int delayedCount;
  private int waitingCount;

  @SuppressWarnings("unchecked") // An array has no type arguments.
  private static JobQueue<Job>[] newQueues() {
    return Stream.generate(JobQueue<Job>::new).limit(FIRST + 1).toArray(JobQueue[]::new);
  }

  void resize(int capacity, Quotas quotas) {
    this.quotas = quotas;
    Arrays.setAll(places, band -> quotas.places(BANDS[band], capacity));
  }

  int capacity() {
    return places(Priority.HIGH);
  }

  int places(Priority band) {
    return places[band.ordinal()];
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
    int used = delayedCount - delayed[FIRST].size();
    for (int index = BANDS.length - 1; index >= band.ordinal(); index--) {
      if (used >= places[index]) {
        return BANDS[index];
      }
      used -= delayed[index].size();
    }
    return null;
  }

  void add(Job job, Job.State state) {
    job.state = state;
    count(job, 1).add(job);
  }

  void remove(Job job) {
    count(job, -1).remove(job);
  }

  /** Counts a job in or out, and returns its queue. */
  private JobQueue<Job> count(Job job, int change) {
    int index = job.goesFirst ? FIRST : job.band.ordinal();
    if (job.state == Job.State.DELAYED) {
      delayedCount += change;
      return delayed[index];
    }
    waitingCount += change;
    return waiting[index];
  }

  /**
   * Returns the job that should get the next slot. Waiting jobs count too, because a lane with a
   * queue capacity of 0 has no others.
   */
  Job next() {
    for (int index = FIRST; ; index--) {
      Job job = delayed[index].size() > 0 ? delayed[index].first() : waiting[index].first();
      if (job != null) {
        return job;
      }
    }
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

  /** The oldest that passes a test, of each band's first delayed job that can be dropped. */
  @Nullable Job oldest(Predicate<Job> test) {
    Job oldest = null;
    for (JobQueue<Job> band : delayed) {
      Job job = band.first();
      while (job != null && !job.task.isDroppable()) {
        job = band.after(job);
      }
      if (job != null
          && (oldest == null || job.arrivedNanos - oldest.arrivedNanos < 0)
          && test.test(job)) {
        oldest = job;
      }
    }
    return oldest;
  }

  /** The delayed or the waiting jobs, the highest band first. */
  List<Job> list(Job.State state) {
    var bands = List.of(state == Job.State.DELAYED ? delayed : waiting).reversed();
    return bands.stream().flatMap(band -> band.toList().stream()).toList();
  }
}
