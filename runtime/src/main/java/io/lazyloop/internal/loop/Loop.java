package io.lazyloop.internal.loop;

import org.jspecify.annotations.Nullable;

/**
 * A run queue, a timer queue and a poller, and the duty cycle over them. A <em>turn</em> is the
 * tasks that were queued at the last poll.
 */
public final class Loop {
  /** Threads that wake each other get this many slices in a row before the queue has one. */
  private static final int RUN_NEXT_CAP = 3;

  /** Polling sooner than the end of a turn gains nothing, as what it finds joins the tail. */
  private static final long MIN_POLL_GAP_NANOS = 100_000;

  private static final long MAX_POLL_GAP_NANOS = 1_000_000;

  /** A queue of long runners that would take longer than this goes to the spare carriers. */
  private static final long SWEEP_NANOS = 50_000_000;

  /** Bounds how long a burst of timers keeps the loop held. */
  private static final int TIMERS_PER_CYCLE = 256;

  private static final int MIN_BATCHED_TURN = 4;

  private final int index;
  private final Scheduler scheduler;
  private final LoopIo io;
  private final LoopLoad load = new LoopLoad();
  private final LoopCounters counters = new LoopCounters();
  final Token token = new Token();
  final RunQueue queue;
  final Sleep sleep;
  final Timers timers;
  final Backlog backlog;
  private final Pacing pacing;

  /** Written by the watchdog as it gives the loop to a carrier. */
  volatile @Nullable Carrier carrier;

  /** Holder; published to others by the token. */
  long sliceStartNanos;

  /** The ticket of a slice that is about to block its carrier. Written by that carrier. */
  volatile long pinnedTicket;

  // Holder.
  private boolean sliceRan;
  private boolean sliceWasWakeUp;
  private int runNextStreak;
  private long lastPollNanos;
  private long turnEnd;
  private boolean turnIsOpen;
  private boolean turnIsBatched;
  private long lastBalanceNanos;

  Loop(int index, Scheduler scheduler, LoopIo io, Settings settings) {
    this.index = index;
    this.scheduler = scheduler;
    this.io = io;
    queue = new RunQueue(settings.queueCapacity());
    sleep = new Sleep(io);
    timers = new Timers(sleep);
    backlog = new Backlog(this, scheduler, load);
    pacing = new Pacing(settings.pacingNanos(), System.nanoTime());
    lastPollNanos = lastBalanceNanos = System.nanoTime();
  }

  /** Holder. The duty cycle: serves timers, I/O and other loops until there is a task to run. */
  Runnable next() {
    long now = System.nanoTime();
    if (sliceRan) {
      sliceRan = false;
      load.sliceEnded(now - sliceStartNanos, sliceWasWakeUp);
    }
    while (true) {
      fireTimers(now);
      queue.refill();
      if (turnIsOpen && turnIsOver()) {
        now = endTurn(now);
      }
      if (queue.isEmpty()) {
        now = turnIsOpen ? endTurn(now) : idle(now);
        backlog.clear(now);
        continue;
      }
      if (now - lastPollNanos > (turnIsOpen ? MAX_POLL_GAP_NANOS : MIN_POLL_GAP_NANOS)
          && queue.hasReserve()) {
        now = pollWhileBusy(now);
      }
      weighBacklog(now);
      Runnable task = take();
      if (task != null && !scheduler.relief.divert(task, now)) {
        sliceStartNanos = now;
        sliceRan = true;
        sliceWasWakeUp = task instanceof WakeUp;
        return task;
      }
    }
  }

  private @Nullable Runnable take() {
    if (runNextStreak < RUN_NEXT_CAP) {
      Runnable task = queue.takeNext();
      if (task != null) {
        runNextStreak++;
        return task;
      }
    }
    runNextStreak = 0;
    Runnable task = queue.take();
    return task != null ? task : queue.takeNext();
  }

  private void fireTimers(long now) {
    timers.drainInbox();
    Timer due;
    for (int fired = 0;
        fired < TIMERS_PER_CYCLE && queue.hasReserve() && (due = timers.takeDue(now)) != null;
        fired++) {
      counters.timersFired++;
      add(due);
    }
  }

  private long idle(long now) {
    queue.clearTaken();
    backlog.clear(now);
    if (scheduler.anyOtherWantsHelp(this)) {
      now = poll(0, now);
      if (!queue.isEmpty() || steal(now)) {
        return now;
      }
    }
    long pauseNanos = pacing.pauseNanos(now);
    if (pauseNanos > 0) {
      now = pause(Math.min(pauseNanos, timers.nanosUntilDue(now)), now);
      if (scheduler.anyOtherWantsHelp(this)) {
        return poll(0, now); // its call may be what ended the pause
      }
    }
    return poll(timers.nanosUntilDue(now), now);
  }

  /** Lets events gather. Anything else that comes ends the pause, as it would a sleep. */
  long pause(long nanos, long now) {
    load.sleepBegan(now);
    sleep.announcePause();
    try {
      if (queue.isEmpty() && !timers.hasPosts()) {
        sleep.pause(nanos);
      }
    } finally {
      sleep.endPause();
      now = System.nanoTime();
      load.sleepEnded(now);
    }
    return now;
  }

  private long pollWhileBusy(long now) {
    if (turnIsOpen) {
      endTurn(now);
    }
    now = poll(0, now);
    // A loop that never runs dry must still share the work of a busier one.
    if (backlog.ageNanos(now) > MAX_POLL_GAP_NANOS && now - lastBalanceNanos > MAX_POLL_GAP_NANOS) {
      lastBalanceNanos = now;
      counters.steals += scheduler.stealFor(this, 2 * queue.size() + 2, now);
    }
    return now;
  }

  private boolean steal(long now) {
    int stolen = scheduler.stealFor(this, 0, now);
    counters.steals += stolen;
    beginTurn(stolen);
    return stolen > 0;
  }

  private long poll(long timeoutNanos, long now) {
    if (timeoutNanos == 0) {
      io.collect(0);
    } else {
      now = sleep(timeoutNanos, now);
    }
    pacing.polled(now);
    long before = queue.entered();
    io.dispatch(this);
    long woken = queue.entered() - before;
    if (woken >= MIN_BATCHED_TURN) {
      now = System.nanoTime();
    }
    beginTurn(woken);
    counters.polls++;
    load.updateWindow(now);
    lastPollNanos = now;
    return now;
  }

  /** The sleeper's side of {@link Sleep}, and then the waker's side of the watchdog's. */
  long sleep(long timeoutNanos, long now) {
    load.sleepBegan(now);
    sleep.announce();
    try {
      io.collect(queue.isEmpty() && !timers.hasPosts() ? timeoutNanos : 0);
    } finally {
      sleep.end();
      now = System.nanoTime();
      load.sleepEnded(now);
    }
    scheduler.relief.watchdogSleep.wake();
    return now;
  }

  private void beginTurn(long woken) {
    turnEnd = queue.entered();
    turnIsOpen = queue.size() > 0;
    turnIsBatched = turnIsOpen && woken >= MIN_BATCHED_TURN && load.hasShortSlices();
  }

  private boolean turnIsOver() {
    if (turnIsBatched && !load.hasShortSlices()) {
      return true; // the sends must not wait for more long slices
    }
    return queue.left() >= turnEnd && (!queue.hasNext() || runNextStreak >= RUN_NEXT_CAP);
  }

  private long endTurn(long now) {
    counters.delaySamples++;
    counters.delayNanos += now - lastPollNanos;
    turnIsOpen = false;
    if (!turnIsBatched) {
      return now;
    }
    turnIsBatched = false;
    io.flush(this);
    return System.nanoTime();
  }

  /** Looks at what will wait behind the task that is about to be taken. */
  private void weighBacklog(long now) {
    int waiting = queue.size() - (queue.hasNext() ? 0 : 1);
    if (waiting <= 0) {
      backlog.clear(now);
    } else if (waiting * load.longRunNanos() > SWEEP_NANOS) {
      load.forgetLongRun();
      scheduler.relief.sweep(queue, load.longRunnersWake());
    } else {
      backlog.weigh(waiting, now);
    }
  }

  /**
   * Holder, within a slice. Queues a task that the slice woke or started, or its own at the tail.
   */
  void addFromSlice(Runnable task, boolean atTail) {
    if (atTail) {
      queue.add(task);
      return;
    }
    queue.addNext(task);
    backlog.weighAdded(queue.size() + 1, sliceStartNanos);
  }

  /** Holder, between slices. Waits for memory rather than lose a wake-up. */
  public void add(Runnable task) {
    while (true) {
      try {
        queue.add(task);
        return;
      } catch (OutOfMemoryError full) {
        Jdk.pausePlatformThread(MAX_POLL_GAP_NANOS);
      }
    }
  }

  /** Any thread. */
  public void post(Runnable task) {
    queue.post(task);
    sleep.wake();
  }

  /** Whether a task posted now would start about as soon as on any other loop. */
  boolean isResponsive(long now) {
    return sleep.isAnnounced()
        || (!backlog.wantsHelp && !hasBeenInSliceFor(Backlog.REAL_NANOS, now));
  }

  boolean hasBeenInSliceFor(long nanos, long now) {
    return Token.isOpen(token.peek()) && now - sliceStartNanos > nanos;
  }

  /** Holder. Whether work left for {@link LoopIo#flush} now would soon be flushed, with others'. */
  public boolean isBatching() {
    return turnIsBatched;
  }

  /**
   * Where a descriptor that waits here is best polled. Two loops that mostly sleep cost more than
   * one, so a quiet loop passes its descriptors towards the first.
   */
  public Loop preferredHome() {
    if (index == 0 || !load.hasShortSlices()) {
      return this;
    }
    long now = sliceStartNanos;
    int busy = load.busyPercent(now);
    Loop lower = scheduler.loop(index / 2);
    return busy < 50 && busy + lower.load.busyPercent(now) < 70 && lower.load.hasShortSlices()
        ? lower
        : this;
  }

  public int index() {
    return index;
  }

  public LoopIo io() {
    return io;
  }

  public Pacing pacing() {
    return pacing;
  }

  public LoopLoad load() {
    return load;
  }

  public LoopCounters counters() {
    return counters;
  }

  public long slices() {
    return token.slices();
  }

  /** How many tasks wait. Takes time in proportion. */
  public long queueDepth() {
    return queue.depth();
  }

  public int timerCount() {
    return timers.size();
  }
}
