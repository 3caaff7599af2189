package io.lazyloop.internal.lane;

import io.lazyloop.Priority;
import org.jspecify.annotations.Nullable;

/**
 * How the work that held a slot of one lane, or of one group, has ended. Follow-ups hold none. The
 * dispatcher's lock guards the counts.
 */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box each count.
final class SlotCounts {
  private final long[] completedByBand = new long[Priority.values().length];
  private long failed;

  void ended(Priority band, Job.Outcome outcome) {
    if (outcome == Job.Outcome.COMPLETED) {
      completedByBand[band.ordinal()]++;
    } else if (outcome == Job.Outcome.FAILED) {
      failed++;
    }
  }

  /** The completions of one band, or of all if it is null. */
  private long completed(@Nullable Priority band) {
    if (band != null) {
      return completedByBand[band.ordinal()];
    }
    long all = 0;
    for (long ofBand : completedByBand) {
      all += ofBand;
    }
    return all;
  }

  SlotUse snapshot(int limit, int running, @Nullable Priority band) {
    return new SlotUse(limit, running, completed(null), completed(band), failed);
  }
}
