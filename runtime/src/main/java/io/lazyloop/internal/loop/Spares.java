package io.lazyloop.internal.loop;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every carrier, and the source of spare ones. Only the watchdog uses it, once it has started. */
final class Spares {
  /** The JVM prints a warning for each thread that it cannot start. */
  static final long RETRY_NANOS = 1_000_000_000;

  private final Scheduler scheduler;
  private final ThreadGroup group = newGroup();
  private final ArrayList<Carrier> carriers = new ArrayList<>();
  private int started;
  private boolean refused;
  private long refusedNanos;

  /** Written by the watchdog. Carriers that have retired count until it next looks. */
  private volatile int count;

  Spares(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Outside the application's groups, so that nothing it does to them reaches the carriers. */
  private static ThreadGroup newGroup() {
    ThreadGroup root = Jdk.platformThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    return new ThreadGroup(root, "lazyloop");
  }

  ThreadGroup group() {
    return group;
  }

  /**
   * The oldest resting carrier, so that the others can retire, or else a new one.
   *
   * @return null if no thread can be started
   */
  @Nullable Carrier claim() {
    for (int i = 0; i < carriers.size(); i++) {
      if (carriers.get(i).shift.claim()) {
        return carriers.get(i);
      }
    }
    dropRetired();
    if (refused && System.nanoTime() - refusedNanos < RETRY_NANOS) {
      return null;
    }
    Carrier carrier;
    try {
      carriers.ensureCapacity(carriers.size() + 1);
      carrier = new Carrier(scheduler, group, started);
      carrier.start();
    } catch (OutOfMemoryError noMemoryOrThread) {
      refused = true;
      refusedNanos = System.nanoTime();
      return null;
    }
    refused = false;
    started++;
    carriers.add(carrier);
    count = carriers.size();
    return carrier;
  }

  void dropRetired() {
    int kept = 0;
    for (int i = 0; i < carriers.size(); i++) {
      if (!carriers.get(i).shift.isRetired()) {
        carriers.set(kept++, carriers.get(i));
      }
    }
    while (carriers.size() > kept) {
      carriers.removeLast();
    }
    count = kept;
  }

  List<Carrier> all() {
    return carriers;
  }

  int count() {
    return count;
  }
}
