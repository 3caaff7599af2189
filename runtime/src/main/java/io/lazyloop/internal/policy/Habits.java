package io.lazyloop.internal.policy;

/**
 * The habits that decide when another loop is woken (promise 1): of one thread, or of the young
 * threads of a family. Any carrier writes them, without ordering, and only when they change, so
 * that the cache line of a family of brief threads stays shared.
 */
public class Habits {
  private byte brief;
  private byte waitsAfterWaking;

  Habits() {}

  final void copyFrom(Habits other) {
    brief = other.brief;
    waitsAfterWaking = other.waitsAfterWaking;
  }

  /** Whether a task can wait behind the next slice, and still start in time. */
  public final boolean isBrief() {
    return Habit.isTrusted(brief);
  }

  final void sliceEnded(boolean wasBrief) {
    byte next = Habit.after(brief, !wasBrief);
    if (next != brief) {
      brief = next;
    }
  }

  /**
   * Whether a thread that this one wakes can wait for its core. If not, another loop is woken at
   * once, in time to take a lock that this one has let go (promise 5).
   */
  public final boolean waitsAfterWaking() {
    return Habit.isTrusted(waitsAfterWaking);
  }

  /** Records whether a slice went on for long after its first wake-up of another thread. */
  public final void ranOnAfterWaking(boolean forLong) {
    byte next = Habit.after(waitsAfterWaking, forLong);
    if (next != waitsAfterWaking) {
      waitsAfterWaking = next;
    }
  }
}
