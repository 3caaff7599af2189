package io.lazyloop.internal.lane;

import static java.util.Objects.requireNonNullElse;

import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.internal.Alarm;
import io.lazyloop.internal.OverloadLog;
import io.lazyloop.internal.link.AgentLink;
import org.jspecify.annotations.Nullable;

/**
 * Turns away the jobs of a lane that have waited too long: past its deadline, or under overload
 * past its target delay. With neither, it reads no clock. The dispatcher's lock guards it.
 */
final class Expiry {
  /** Under overload, jobs expire in batches of this length, and do not each wake the timer. */
  private static final long GRAIN_NANOS = 1_000_000;

  private final LaneCore lane;
  private final long deadlineNanos;
  private final @Nullable Alarm alarm;
  private final @Nullable Shedder shedder;
  private final boolean timesWaits;

  Expiry(LaneCore lane, LaneSettings settings) {
    this.lane = lane;
    deadlineNanos = settings.deadlineNanos();
    alarm = deadlineNanos == 0 ? null : new Alarm(() -> lane.dispatcher.read(this::onAlarm));
    shedder = settings.targetDelayNanos() == 0 ? null : newShedder(settings);
    timesWaits = alarm != null || shedder != null;
  }

  private static Shedder newShedder(LaneSettings settings) {
    var log =
        new OverloadLog(
            () -> System.getLogger("io.lazyloop"),
            "lane " + settings.name(),
            "it refuses work that has waited too long",
            () -> false);
    return new Shedder(settings.targetDelayNanos(), System.nanoTime(), log::note);
  }

  /** Whether the lane refuses a new job for the time that its caller had waited to run. */
  boolean sheds(Job job) {
    if (shedder == null || job.arrivedNanos != 0) {
      return false; // A task that brings its own arrival is accepted, so that it hears of a drop.
    }
    long now = System.nanoTime();
    job.arrivedNanos = now - AgentLink.delayNanos();
    observe(shedder, job, now);
    dropOverdue();
    if (!shedder.refuses(now, now - job.arrivedNanos, job.band)) {
      return false;
    }
    job.refusal = Reason.EXPIRED;
    lane.counts.rejected++;
    return true;
  }

  void beginRefusing() {
    if (shedder == null) {
      throw new IllegalStateException("lane " + lane.name() + " has no target delay");
    }
    shedder.beginRefusing(System.nanoTime());
    dropOverdue();
  }

  void accepted(Job job) {
    if (timesWaits && job.arrivedNanos == 0) {
      job.arrivedNanos = System.nanoTime();
    }
  }

  void delayed(Job job) {
    if (alarm != null) {
      alarm.ensureSet(untilDeadline(job));
    }
  }

  void began(Job job) {
    if (shedder != null) {
      observe(shedder, job, System.nanoTime());
    }
  }

  /** A job that passes quickly says nothing of a lower band that starves behind it. */
  private void observe(Shedder shedder, Job job, long now) {
    Job oldest = requireNonNullElse(lane.pending.oldest(_ -> true), job);
    Job ready = requireNonNullElse(lane.dispatcher.workers.ready.first(), job);
    long waited = Math.max(now - job.arrivedNanos, now - oldest.arrivedNanos);
    boolean readyCounts = ready.lane == lane && ready.kind == Job.Kind.TASK;
    shedder.observe(now, readyCounts ? Math.max(waited, now - ready.arrivedNanos) : waited);
  }

  /** Whether a job that has not started must be dropped. */
  boolean isOverdue(Job job) {
    if (!timesWaits || !job.task.isDroppable()) {
      return false;
    }
    long now = System.nanoTime();
    long waited = now - job.arrivedNanos;
    return (alarm != null && waited >= deadlineNanos)
        || (shedder != null && shedder.refuses(now, waited, job.band));
  }

  /** Drops the delayed jobs that are overdue, and returns whether there were any. */
  boolean dropOverdue() {
    boolean any = false;
    for (Job job; timesWaits && (job = lane.pending.oldest(this::isOverdue)) != null; ) {
      lane.drop(job, Reason.EXPIRED);
      any = true;
    }
    if (any) {
      lane.dispatch();
    }
    return any;
  }

  void stop() {
    if (alarm != null) {
      alarm.stop();
    }
  }

  private long onAlarm() {
    dropOverdue();
    Job next = lane.pending.oldest(_ -> true);
    return next == null ? Alarm.NEVER : untilDeadline(next);
  }

  private long untilDeadline(Job job) {
    return Math.max(GRAIN_NANOS, job.arrivedNanos + deadlineNanos - System.nanoTime());
  }
}
