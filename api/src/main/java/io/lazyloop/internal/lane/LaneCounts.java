package io.lazyloop.internal.lane;

import io.lazyloop.LaneStats;
import io.lazyloop.Priority;
import io.lazyloop.internal.Load;
import io.lazyloop.internal.Task.Outcome;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The totals of a lane or a group, as {@link LaneStats} describes them. Its lock guards them. */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box each count.
final class LaneCounts {
  long accepted;
  long delayed;
  long rejected;
  long emptyPolls;

  private final long[] byOutcome = new long[Outcome.values().length];
  private final long[] byFullQuota = new long[Priority.values().length];

  // These two leave out follow-ups, which hold no slot.
  private final long[] completedByBand = new long[Priority.values().length];
  private long failedInSlot;

  void ended(Job job, Outcome outcome) {
    byOutcome[outcome.ordinal()]++;
    if (job.kind != Job.Kind.FOLLOW_UP && outcome == Outcome.COMPLETED) {
      completedByBand[job.band.ordinal()]++;
    } else if (job.kind != Job.Kind.FOLLOW_UP && outcome == Outcome.FAILED) {
      failedInSlot++;
    }
  }

  void foundFull(Priority fullQuota) {
    byFullQuota[fullQuota.ordinal()]++;
  }

  Load load(int running, @Nullable Priority goal) {
    long completed = Arrays.stream(completedByBand).sum();
    long full = byFullQuota[Priority.HIGH.ordinal()];
    long overQuota = Arrays.stream(byFullQuota).sum() - full;
    long ofGoal = goal == null ? completed : completedByBand[goal.ordinal()];
    return new Load(running, completed, ofGoal, failedInSlot, full, overQuota, emptyPolls);
  }

  LaneStats snapshot(String name, Slots slots, PendingJobs pending) {
    return new LaneStats(
        name,
        slots.limit,
        pending.capacity(),
        pending.quotas(),
        slots.inUse,
        pending.delayedCount(),
        pending.waitingCount(),
        accepted,
        delayed,
        byOutcome[Outcome.COMPLETED.ordinal()],
        byOutcome[Outcome.FAILED.ordinal()],
        byOutcome[Outcome.CANCELLED.ordinal()],
        byOutcome[Outcome.EXPIRED.ordinal()],
        rejected,
        byFullQuota[Priority.HIGH.ordinal()],
        byFullQuota[Priority.LOW.ordinal()],
        byFullQuota[Priority.MEDIUM.ordinal()],
        emptyPolls);
  }
}
