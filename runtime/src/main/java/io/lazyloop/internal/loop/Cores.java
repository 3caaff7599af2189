package io.lazyloop.internal.loop;

import static io.lazyloop.internal.policy.Tuning.PATIENCE_NANOS;
import static io.lazyloop.internal.policy.Tuning.QUANTUM_NANOS;
import static io.lazyloop.internal.policy.Tuning.STUCK_NANOS;

import io.lazyloop.internal.jdk.NotInlined;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a batch to about one task a core, as on stock. It counts the slices that compute, and a
 * thread that is expected to compute waits here while they fill the cores. Threads of each origin
 * wait in order of arrival, and the origins take turns.
 *
 * <p>One <em>reserved</em> seat lies beyond the cores, for a thread that stock might be running by
 * now, and for which the computations may be waiting: see {@link #mayTakeReserved}.
 *
 * <pre>
 * a carrier that queues a thread      a carrier whose slice has computed
 * 1. queues it                        1. frees its core
 * 2. before it sleeps, takes one if   2. before it sleeps, takes one if
 *    a core is free                      any is queued
 * </pre>
 *
 * Each writes before it reads, so at least one sees the other. The watchdog stays awake while a
 * thread waits, and wakes a loop whenever one may run.
 */
public final class Cores {
  private static final int FREE = 0;
  private static final int UNCOUNTED = 1;
  private static final int CORE = 2;
  private static final int RESERVED = 3;
  private static final int EXTRA = 4;

  /** By origin. Any carrier adds and takes. */
  private final List<Queue<GreenThread>> queues = new ArrayList<>();

  /** Counted after each addition and removal, so that a loop can ask with one read. */
  private final AtomicInteger waiting = new AtomicInteger();

  // Written by whoever moves a seat.
  private final AtomicInteger computing = new AtomicInteger();
  private final AtomicBoolean reservedIsTaken = new AtomicBoolean();

  /** Written by any thread, through the JDK's bean. */
  private volatile int parallelism;

  /** When the youngest slice that computes on a core or as an extra became ready. Watchdog. */
  public volatile long youngestReadyNanos;

  // Any taker writes these, and a lost write moves one turn.
  private volatile long lastGivenCoreNanos;
  private volatile long turnStartNanos;
  private volatile int turn;

  Cores(int parallelism, long now) {
    this.parallelism = parallelism;
    lastGivenCoreNanos = now;
    turnStartNanos = now;
    while (queues.size() <= GreenThread.OUTSIDE) {
      queues.add(new ConcurrentLinkedQueue<>());
    }
  }

  /** Seats a thread that needs a core, or queues it and returns false. */
  @NotInlined
  boolean admit(GreenThread thread, Seat seat) {
    boolean isWoken = thread.origin == GreenThread.WOKEN;
    if (((isWoken || waiting.get() <= 0) && seat.tryTake(CORE))
        || (isWoken && seat.tryTake(RESERVED))) {
      return true;
    }
    try {
      queues.get(thread.origin).add(thread);
    } catch (OutOfMemoryError full) {
      return true; // It may be the thread that frees memory.
    }
    waiting.incrementAndGet();
    return false;
  }

  /** Whether {@link #take} would find a thread. */
  public boolean hasRunnable(long now) {
    return waiting.get() > 0 && (computing.get() < parallelism || anyMayPass(now));
  }

  @NotInlined
  private boolean anyMayPass(long now) {
    for (int origin = 0; origin < queues.size(); origin++) {
      GreenThread first = queues.get(origin).peek();
      if (first != null
          && (!first.needsCore() || (!reservedIsTaken.get() && mayTakeReserved(first, now)))) {
        return true;
      }
    }
    return false;
  }

  /**
   * A woken thread takes the reserved seat at once, as stock runs it next. After a while so does a
   * thread that has started, and in the end one that a later thread has overtaken.
   */
  private boolean mayTakeReserved(GreenThread thread, long now) {
    long stuckNanos = Math.min(now - thread.readyNanos, now - lastGivenCoreNanos);
    return switch (thread.origin) {
      case GreenThread.WOKEN -> true;
      case GreenThread.EVENT -> now - thread.readyNanos > PATIENCE_NANOS;
      default -> stuckNanos > STUCK_NANOS && youngestReadyNanos - thread.readyNanos > 0;
    };
  }

  /** The next thread that may run, with a seat unless its siblings have since proved quick. */
  @NotInlined
  @Nullable GreenThread take(Seat seat, long now) {
    if (now - turnStartNanos > QUANTUM_NANOS) {
      turnStartNanos = now;
      turn = (turn + 1) % queues.size();
    }
    for (int passed = 0, start = turn; passed < queues.size(); passed++) {
      int origin = (start + passed) % queues.size();
      GreenThread first = queues.get(origin).peek();
      if (first != null && (!first.needsCore() || trySeat(first, seat, now))) {
        GreenThread taken = queues.get(origin).poll();
        if (taken != null) {
          waiting.decrementAndGet();
          turn = origin;
          return taken;
        }
        seat.release();
      }
    }
    return null;
  }

  private boolean trySeat(GreenThread thread, Seat seat, long now) {
    if (seat.tryTake(CORE)) {
      lastGivenCoreNanos = now;
      return true;
    }
    return mayTakeReserved(thread, now) && seat.tryTake(RESERVED);
  }

  private boolean tryCount(int state) {
    if (state == CORE) {
      for (int seen; (seen = computing.get()) < parallelism; ) {
        if (computing.compareAndSet(seen, seen + 1)) {
          return true;
        }
      }
      return false;
    }
    if (state == RESERVED && !reservedIsTaken.compareAndSet(false, true)) {
      return false;
    }
    computing.incrementAndGet();
    return true;
  }

  private void uncount(int state) {
    if (state == RESERVED) {
      reservedIsTaken.set(false);
    }
    if (state >= CORE) {
      computing.decrementAndGet();
    }
  }

  public int waiting() {
    return Math.max(0, waiting.get());
  }

  /** How many slices compute beyond the cores; a negative number while cores are free. */
  public int extras() {
    return computing.get() - parallelism;
  }

  public int parallelism() {
    return parallelism;
  }

  public void setParallelism(int size) {
    parallelism = size;
  }

  /**
   * How one carrier's slice is counted. The last three states count as computing.
   *
   * <pre>
   * from       to                     by        when
   * FREE       CORE, RESERVED         carrier   a thread that needs a core is about to run
   * FREE       UNCOUNTED              watchdog  the slice stalls its loop, whose token it borrows
   * UNCOUNTED  CORE, RESERVED, EXTRA  watchdog  the slice computes; EXTRA if no seat is left
   * RESERVED   CORE                   watchdog  the slice computes on, and a core has come free
   * counted    UNCOUNTED              watchdog  the slice is blocked
   * any        FREE                   carrier   the slice has ended
   * </pre>
   */
  public final class Seat {
    private final AtomicInteger state = new AtomicInteger();

    private boolean tryTake(int wanted) {
      boolean taken = tryCount(wanted);
      if (taken) {
        state.set(wanted);
      }
      return taken;
    }

    void release() {
      uncount(state.getAndSet(FREE));
    }

    /** Watchdog, while it keeps the slice from ending. */
    public void watch() {
      state.compareAndSet(FREE, UNCOUNTED);
    }

    /** Watchdog. The slice computes. It may have ended meanwhile. */
    public void count(GreenThread thread) {
      if (extras() <= 0 && state.compareAndSet(RESERVED, CORE)) {
        reservedIsTaken.set(false); // This slice may be spinning for the next to need that seat.
      }
      if (state.get() != UNCOUNTED) {
        return;
      }
      int counted = CORE;
      if (!tryCount(CORE)) {
        counted = thread.origin == GreenThread.WOKEN && tryCount(RESERVED) ? RESERVED : EXTRA;
        var _ = counted == EXTRA && tryCount(EXTRA);
      }
      if (!state.compareAndSet(UNCOUNTED, counted)) {
        uncount(counted);
      }
    }

    /** Watchdog. The slice is blocked. It may have ended meanwhile. */
    public void stopCounting() {
      int seen = state.get();
      if (seen >= CORE && state.compareAndSet(seen, UNCOUNTED)) {
        uncount(seen);
      }
    }

    /** Whether the slice is known or expected to be long. */
    public boolean isInUse() {
      return state.get() != FREE;
    }

    public boolean isCounted() {
      return state.get() >= CORE;
    }

    public boolean isReserved() {
      return state.get() == RESERVED;
    }

    /** Whether the slice computes although stock would not have begun it yet. */
    public boolean isExtra() {
      return state.get() == EXTRA;
    }
  }
}
