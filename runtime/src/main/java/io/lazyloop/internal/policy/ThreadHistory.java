package io.lazyloop.internal.policy;

import org.jspecify.annotations.Nullable;

/**
 * What the scheduler has learnt about one thread. The carrier of each slice writes it, without
 * ordering: the next slice may begin elsewhere first, and a lost write only spoils one forecast.
 */
public class ThreadHistory extends Habits {
  private final Family family;
  private @Nullable Family children;

  /** How many slices it has had, up to {@link Family#YOUNG_SLICES}. */
  private byte slices;

  private byte lengthScore;
  private byte waitsAfterSending;

  /** Written by the thread's maker, before it starts. */
  private boolean timeSliced;

  protected ThreadHistory(Family family) {
    this.family = family;
  }

  public final Family children() {
    Family known = children;
    if (known == null) {
      known = new Family();
      children = known;
    }
    return known;
  }

  /**
   * It was written as a platform thread, and counts on the kernel to run any number of its kind at
   * once. So a slice of it that lasts keeps no other thread waiting for a compute slot (promise 5).
   */
  public final void expectTimeSlicing() {
    timeSliced = true;
  }

  public final boolean expectsTimeSlicing() {
    return timeSliced;
  }

  public final boolean hasRun() {
    return slices > 0;
  }

  /** Whether its next slice is expected to be long, and so needs a compute slot (promise 3). */
  public final boolean isLongRunner() {
    int ordinal = slices;
    return SliceLength.isHigh(lengthScore)
        || (ordinal < Family.YOUNG_SLICES && family.runsLong(ordinal));
  }

  /** Whether it has come through a slice that was long, or that is long for its siblings. */
  public final boolean isUnderWay() {
    for (int ordinal = 0; ordinal < slices; ordinal++) {
      if (family.runsLong(ordinal)) {
        return true;
      }
    }
    return lengthScore > 0;
  }

  /**
   * A young thread has shown too little of itself, and goes by its siblings. It starts from theirs.
   */
  public final Habits habits() {
    return slices < Family.YOUNG_SLICES ? family : this;
  }

  public final void sliceWas(SliceLength length, boolean wasBrief) {
    habits().sliceEnded(wasBrief);
    int ordinal = slices;
    if (ordinal < Family.YOUNG_SLICES) {
      family.sliceWas(ordinal, length);
      copyFrom(family);
      slices = (byte) (ordinal + 1);
    }
    lengthScore = length.addTo(lengthScore);
  }

  /** The watchdog calls this during a slice, because the siblings cannot wait for its end. */
  public final void warnFamily() {
    int ordinal = slices;
    if (ordinal < Family.YOUNG_SLICES) {
      family.sliceWas(ordinal, SliceLength.STALL);
    }
  }

  /** Whether its send may wait for a batch, because it would wait next anyway (promise 2). */
  public final boolean waitsAfterSending() {
    return Habit.isTrusted(waitsAfterSending);
  }

  /**
   * Records a slice that sent, or that followed a batched send.
   *
   * @param onlyReplied whether it did no more than answer one event, briefly, on its own socket
   */
  public final void sent(boolean onlyReplied) {
    waitsAfterSending = Habit.after(waitsAfterSending, !onlyReplied);
  }
}
