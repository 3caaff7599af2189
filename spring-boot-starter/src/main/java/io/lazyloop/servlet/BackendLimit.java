package io.lazyloop.servlet;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Finds how many requests a backend bears at once. A full pool leaves the CPUs idle, so no
 * scheduling delay shows it. A limit moves the pool's queue into the lane, which can refuse it.
 *
 * <p>A {@link io.lazyloop.Tuner} always keeps a limit and takes seconds to move it, which suits
 * callers that wait. Here a limit that is too low refuses healthy requests, so there is none until
 * a {@link QueueTrial} has shown a queue. A trial holds requests back before the lane, and so
 * refuses none itself.
 *
 * <pre>
 * open     the {@link QueueWatch} sees the signs of a queue          trial
 * trial    no request is held any more                              open
 * trial    it has failed, and the held requests have doubled        open
 * trial    it proves an overload                                    limited
 * limited  throughput collapses: the backend has changed            open
 * limited  no request has waited for the limit for a while          open
 * </pre>
 *
 * <p>The caller supplies the time. This object's monitor guards all fields.
 */
final class BackendLimit {
  /** The lane and the runtime, or a simulation of them. */
  interface Host {
    void setLimit(int slots);

    /** Makes the lane refuse at once, as the trial has outwaited any burst. */
    void reportOverload();

    /** How long the calling thread had waited to run. */
    long schedulingDelayNanos();

    /** Calls {@link #onTick} on another thread after each period, until it returns false. */
    void startTicks(long periodNanos);
  }

  /**
   * A running request.
   *
   * @param dueAnswer the count of answers at which half of the requests ahead of it have ended
   */
  record Ticket(long beganNanos, long dueAnswer) {}

  /** With a longer scheduling delay, answers wait for the CPU, and a pool stands idle for it. */
  private static final long BUSY_CPU_NANOS = 10_000_000;

  /** Such time counts against the backend by a fraction, so that one that hangs is still found. */
  private static final int BUSY_CPU_DISCOUNT = 20;

  /** A failed trial paces its release, as the lane would take a rush on the CPU for an overload. */
  private static final int RELEASED_AT_ONCE = 8;

  /** If every waiting request looked at the clock instead, thousands would fill the CPU. */
  private static final long TICK_NANOS = 100_000_000;

  private static final long UNUSED_NANOS = 500_000_000;

  private final int ceiling;
  private final Host host;
  private final QueueWatch watch = new QueueWatch();

  /** Null unless a trial runs. Written under the monitor, and read first without it. */
  private volatile @Nullable QueueTrial trial;

  /** Null unless there is a limit. */
  private @Nullable LimitSearch search;

  /** The turns of the requests that a trial has held back, oldest first. */
  private final Queue<CompletableFuture<Long>> waiting = new ArrayDeque<>();

  /** The requests that have got their turn, and have not run since. */
  private int released;

  private int waitingBeforeFailure;

  private boolean isTicking;
  private long nowNanos;
  private int running;
  private long answers;
  private Window window = new Window();
  private boolean hasWaitedInWindow;
  private long unusedNanos;

  /** When the limit was last set. */
  private long changedNanos;

  // The requests that began before then: those that still run, and those that ended in this window.
  private int older;
  private int olderAnswers;

  /** Begins without a limit. */
  BackendLimit(int ceiling, Host host, long nowNanos) {
    this.ceiling = ceiling;
    this.host = host;
    this.nowNanos = changedNanos = nowNanos;
  }

  /**
   * Returns what a new request must wait for before it enters the lane, or null if nothing. It
   * calls {@link #onWait} first, and {@link #onTurn} afterwards unless it has cancelled.
   */
  @Nullable CompletableFuture<Long> turn() {
    if (trial == null) {
      return null;
    }
    synchronized (this) {
      if (trial == null) {
        return null;
      }
      var turn = new CompletableFuture<Long>();
      waiting.add(turn);
      return turn;
    }
  }

  synchronized void onTurn() {
    released--;
    releaseIfRoom(1);
  }

  /** A request has found no slot or no turn. */
  synchronized void onWait(long atNanos) {
    advance(atNanos);
    hasWaitedInWindow = true;
    unusedNanos = 0;
    releaseIfRoom(0);
  }

  /** Moves a trial or a limit on where no request does, and returns whether either remains. */
  synchronized boolean onTick(long atNanos) {
    advance(atNanos);
    releaseIfRoom(0);
    isTicking = trial != null || search != null;
    return isTicking;
  }

  /**
   * A request has got its slot.
   *
   * @param turn what {@link #turn} gave it. A trial times it from its release, since when it has
   *     counted against the trial's slots.
   */
  synchronized Ticket onBegin(long atNanos, @Nullable CompletableFuture<Long> turn) {
    advance(atNanos);
    long beganNanos = trial == null || turn == null ? nowNanos : turn.resultNow();
    return new Ticket(beganNanos, answers + (long) (watch.ahead(running++) / 2));
  }

  synchronized void onEnd(Ticket ticket, long atNanos) {
    advance(atNanos);
    running--;
    window.addAnswer(nowNanos - ticket.beganNanos, answers++ >= ticket.dueAnswer);
    if (search != null) {
      search.onAnswer();
      if (ticket.beganNanos - changedNanos < 0) {
        older--;
        olderAnswers++;
      }
    }
    QueueTrial present = trial;
    if (present != null) {
      present.onEnd(ticket.beganNanos, nowNanos, waiting.size());
      releaseIfRoom(0);
    }
  }

  private void advance(long atNanos) {
    // Callers read the clock before they take the monitor, so they may come out of order. Time
    // moves on even then, so that a request has begun either before a change or after it.
    long step = Math.max(1, atNanos - nowNanos);
    nowNanos += step;
    boolean isCpuFree = host.schedulingDelayNanos() < BUSY_CPU_NANOS;
    window.pass(step, isCpuFree, running);
    long backendNanos = isCpuFree ? step : step / BUSY_CPU_DISCOUNT;
    QueueTrial present = trial;
    if (present != null) {
      advanceTrial(present, backendNanos);
    } else if (search != null) {
      advanceSearch(search, backendNanos);
    } else if (QueueWatch.isComplete(window)) {
      trial = watch.see(window, running, nowNanos);
      startWindow();
      if (trial != null && !isTicking) {
        host.startTicks(TICK_NANOS);
        isTicking = true;
      }
    }
  }

  private void advanceTrial(QueueTrial present, long backendNanos) {
    if (!present.hasFailed()) {
      waitingBeforeFailure = waiting.size();
    }
    present.pass(backendNanos);
    if (present.provesOverload(nowNanos, waiting.size())) {
      search = present.toSearch();
      unusedNanos = 0;
      limitTo(search.limit());
      host.reportOverload();
      endTrial();
    } else if (waiting.size() > 2 * waitingBeforeFailure + RELEASED_AT_ONCE) {
      // The CPU cannot keep up with the release, and the lane must see that queue to refuse it.
      endTrial();
    }
  }

  private void releaseIfRoom(int aboutToBegin) {
    QueueTrial present = trial;
    if (present == null) {
      return;
    }
    boolean hasRoom =
        present.hasFailed()
            ? released < RELEASED_AT_ONCE
            : running + released + aboutToBegin < present.slots();
    if (hasRoom && !releaseOne()) {
      endTrial();
    }
  }

  /** Returns whether any request waited. One that was interrupted has cancelled its turn. */
  private boolean releaseOne() {
    while (!waiting.isEmpty()) {
      if (waiting.remove().complete(nowNanos)) {
        released++;
        return true;
      }
    }
    return false;
  }

  private void endTrial() {
    trial = null;
    startWindow();
    while (releaseOne()) {}
  }

  private void advanceSearch(LimitSearch present, long backendNanos) {
    double windowNanos = present.windowNanos();
    int limit = Math.min(ceiling, present.limit());
    unusedNanos = running >= limit ? 0 : unusedNanos + Math.min(backendNanos, TICK_NANOS);
    // Slots that stand empty have gone to requests that still wait for the CPU.
    boolean isInUse = 2L * running >= limit;
    if ((isInUse && present.collapsesAfter(backendNanos))
        || unusedNanos >= Math.max(UNUSED_NANOS, 3 * windowNanos)) {
      search = null;
      limitTo(ceiling);
      startWindow();
    } else if (window.lengthNanos() >= windowNanos) {
      // The first window after a change has only the quickest of the new limit's requests.
      boolean showsLimit =
          hasWaitedInWindow
              && window.lengthNanos() < nowNanos - changedNanos
              && olderAnswers <= window.answers() / 10;
      if (present.adjust(window, showsLimit, older)) {
        limitTo(present.limit());
      }
      startWindow();
    }
  }

  private void limitTo(int slots) {
    changedNanos = nowNanos;
    older = running;
    host.setLimit(Math.min(ceiling, slots));
  }

  private void startWindow() {
    window = new Window();
    hasWaitedInWindow = false;
    olderAnswers = 0;
  }
}
