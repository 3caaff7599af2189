package io.lazyloop.internal.policy;

import static io.lazyloop.internal.policy.Tuning.HABIT_MEMORY;

/**
 * One byte that says whether a thread can be trusted to do as the scheduler hopes. One miss, which
 * may be a pause of the JVM, ends the trust for one chance; a second soon after ends it for many.
 *
 * <pre>
 * value           meaning                       after a miss  after a hit
 * 0               trusted                       MEMORY + 1    0
 * 1 to MEMORY     trusted, with a recent miss   2 * MEMORY    one less
 * above MEMORY    distrusted                    2 * MEMORY    one less
 * </pre>
 */
final class Habit {
  private Habit() {}

  static boolean isTrusted(byte habit) {
    return habit <= HABIT_MEMORY;
  }

  static byte after(byte habit, boolean missed) {
    if (missed) {
      return (byte) (habit == 0 ? HABIT_MEMORY + 1 : 2 * HABIT_MEMORY);
    }
    return (byte) Math.max(0, habit - 1);
  }
}
