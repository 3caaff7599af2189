package io.lazyloop.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The slots that each thread has entered and not closed, in any lane. Lanes and offload pools close
 * them after each task. Nobody else could, and the thread's next task would pass as their holder.
 */
public final class OpenSlots {
  /** A slot that only the thread which entered can close. */
  public interface Entry {
    /** Closes the slot, which must {@link #remove} it, and reports the leak. */
    void closeLeaked();
  }

  /**
   * Each thread writes only its own entry, which is never empty. With a thread-local, the check
   * after every task would allocate the thread's map of them.
   */
  private static final Map<Long, List<Entry>> BY_THREAD = new ConcurrentHashMap<>();

  /** Set by each thread that enters a lane. Until one has, a task's end needs no look-up. */
  private static boolean used;

  private OpenSlots() {}

  public static void add(Entry slot) {
    if (!used) {
      used = true;
    }
    BY_THREAD.computeIfAbsent(caller(), _ -> new ArrayList<>(2)).add(slot);
  }

  public static void remove(Entry slot) {
    List<Entry> open = BY_THREAD.get(caller());
    if (open != null && open.remove(slot) && open.isEmpty()) {
      BY_THREAD.remove(caller());
    }
  }

  /** Closes the caller's slots, innermost first. */
  public static void closeLeaked() {
    if (!used) {
      return;
    }
    for (List<Entry> open; (open = BY_THREAD.get(caller())) != null; ) {
      open.getLast().closeLeaked();
    }
  }

  private static long caller() {
    return Thread.currentThread().threadId();
  }
}
