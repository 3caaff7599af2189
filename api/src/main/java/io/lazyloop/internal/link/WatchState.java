package io.lazyloop.internal.link;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Decides who starts {@link JmxWatch}'s chore, and when it may end. A member of a registry always
 * has exactly one chore, unless no thread could be started.
 *
 * <pre>
 * from      to        by      when
 * stopped   watching  member  it has joined, and starts the chore
 * watching  stopped   member  it could not start the chore
 * watching  stopped   chore   it has found no member
 * stopped   watching  chore   a second look has found one, so it goes on
 * </pre>
 */
final class WatchState {
  /** Written by joining members and by the chore, as in the table. */
  private final AtomicBoolean watching = new AtomicBoolean();

  /** Called after a member has joined. Returns whether the caller must start the chore. */
  boolean tryStart() {
    return !watching.get() && watching.compareAndSet(false, true);
  }

  void abandon() {
    watching.set(false);
  }

  /** Returns false if the chore must go on after all. */
  boolean tryStop(BooleanSupplier hasMembers) {
    watching.set(false);
    // A member that joined since the chore's last look found the flag set, and started nothing.
    return !(hasMembers.getAsBoolean() && tryStart());
  }
}
