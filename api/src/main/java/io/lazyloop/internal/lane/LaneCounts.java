package io.lazyloop.internal.lane;

import io.lazyloop.LaneStats;
import io.lazyloop.Priority;

/** The totals that {@link LaneStats} describes. The dispatcher's lock guards them. */
final class LaneCounts {
  long accepted;
  long delayed;
  long rejected;
  long emptyPolls;
  private long completed;
  private long failed;
  private long cancelled;
  private long expired;
  private long fullPosts;
  private long lowQuotaPosts;
  private long mediumQuotaPosts;

  void ended(Job.Outcome outcome) {
    switch (outcome) {
      case COMPLETED -> completed++;
      case FAILED -> failed++;
      case CANCELLED -> cancelled++;
      case EXPIRED -> expired++;
    }
  }

  void foundFull(Priority fullQuota) {
    switch (fullQuota) {
      case LOW -> lowQuotaPosts++;
      case MEDIUM -> mediumQuotaPosts++;
      case HIGH -> fullPosts++;
    }
  }

  LaneStats snapshot(String name, int limit, int running, PendingJobs pending) {
    return new LaneStats(
        name,
        limit,
        pending.capacity(),
        pending.quotas(),
        running,
        pending.delayedCount(),
        pending.waitingCount(),
        accepted,
        delayed,
        completed,
        failed,
        cancelled,
        expired,
        rejected,
        fullPosts,
        lowQuotaPosts,
        mediumQuotaPosts,
        emptyPolls);
  }
}
