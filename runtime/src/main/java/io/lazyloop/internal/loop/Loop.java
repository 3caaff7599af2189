package io.lazyloop.internal.loop;

import static io.lazyloop.internal.policy.Tuning.MAX_POLL_GAP_NANOS;
import static io.lazyloop.internal.policy.Tuning.MIN_BATCHED_TURN;
import static io.lazyloop.internal.policy.Tuning.MIN_POLL_GAP_NANOS;
import static io.lazyloop.internal.policy.Tuning.RUN_NEXT_STREAK;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.policy.Demand;
import io.lazyloop.internal.policy.LoopLoad;
import io.lazyloop.internal.policy.Pacing;
import io.lazyloop.internal.sync.RunQueue;
import io.lazyloop.internal.sync.Sleep;
import io.lazyloop.internal.sync.Task;
import io.lazyloop.internal.sync.Token;
import io.lazyloop.internal.timer.Timers;
import org.jspecify.annotations.Nullable;

/**
 * A run queue, a timer queue and a poller, and the duty cycle over them. A <em>turn</em> is the
 * tasks that were queued at the last poll.
 */
public final class Loop implements Timers.Owner {
  /** Bounds how long a burst of timers keeps the loop held. */
  private static final int TIMERS_PER_CYCLE = 256;

  private final int index;
  private final Scheduler scheduler;
  private final Machine machine;
  private final LoopIo io;
  private final LoopLoad load;
  private final LoopCounters counters = new LoopCounters();
  private final Pacing pacing;
  private final Asker asker;
  private final Thief thief;
  public final Token token = new Token();
  public final Sleep sleep = new Sleep();
  final Timers timers = new Timers(this);
  final RunQueue queue;
  final Demand demand;
  final CpuSpread spread;
  final IdleWait idleWait;

  /** Holder; published to others by the token. */
  long sliceStartNanos;

  // Holder.
  private int runNextStreak;
  private long lastPollNanos;
  private long lastHelpedNanos;
  private long turnEnd;
  private boolean turnIsOpen;
  private boolean turnIsBatched;

  Loop(int index, Scheduler scheduler, LoopIo io) {
    this.index = index;
    this.scheduler = scheduler;
    this.io = io;
    machine = scheduler.machine;
    long now = machine.nanoTime();
    queue = new RunQueue(scheduler.settings().queueCapacity());
    load = new LoopLoad(now);
    demand = new Demand(now);
    pacing = new Pacing(scheduler.settings().pacingNanos());
    spread = new CpuSpread(this, scheduler, now);
    thief = new Thief(this, scheduler);
    asker = new Asker(this, scheduler.idle);
    idleWait = new IdleWait(this, scheduler, thief);
    sliceStartNanos = now;
    lastPollNanos = now;
    lastHelpedNanos = now;
  }

  /**
   * Holder. The duty cycle: serves timers, I/O and other loops until there is a task to run. A loop
   * that has run dry polls, then searches the loops that ask, then sleeps, and after each sleep
   * searches again. A busy one polls between turns, and searches once a millisecond.
   */
  @NotInlined
  Runnable next(Carrier carrier, long now) {
    idleWait.sliceEnded(now);
    boolean polled = false;
    boolean searched = false;
    boolean longRunnersTurn = false;
    while (true) {
      fireTimers(now);
      if (queue.refill() && queue.size() > 1) {
        demand.watchBriefly(); // A burst from outside has woken only this loop.
      }
      // A thief may empty the queue at any time, and the loop must never sleep on a turn's sends.
      boolean dry = queue.isEmpty();
      if (turnIsOpen && (dry || turnIsOver(now))) {
        now = endTurn(now);
        continue;
      }
      boolean idle = dry && !scheduler.relief.hasAdmissible();
      boolean helps =
          !searched && (idle ? thief.isWanted() : now - lastHelpedNanos > MAX_POLL_GAP_NANOS);
      if (helps && (polled || !idle)) { // An idle loop's own events come first.
        now = help(idle, now);
        searched = true;
      } else if (idle || isPollDue(now)) {
        // Short threads go first (promise 3), but not for ever (promise 5).
        longRunnersTurn = !idle && !carrier.ranLongRunner();
        if (idle) {
          carrier.aboutToSleep();
        }
        now = poll(idle && !helps, now);
        if (load.windowIsOver(now)) {
          endWindow(carrier, now);
        }
        polled = true;
        searched &= !idle;
      } else {
        // Whatever may fail comes first, because a task that has been taken must not be lost.
        thief.resign();
        asker.beforeSlice(now);
        Runnable task = dry || longRunnersTurn ? scheduler.relief.takeLongRunner(carrier) : take();
        if (task != null) {
          sliceStartNanos = now;
          return task;
        }
        longRunnersTurn = false;
      }
    }
  }

  @NotInlined
  private void endWindow(Carrier carrier, long now) {
    load.endWindow(now, machine.cpuNanos(carrier));
    demand.loadIs(load.busyPercent(now));
    carrier.chooseTimeSlice();
  }

  @NotInlined
  @Nullable Runnable take() {
    if (runNextStreak < RUN_NEXT_STREAK) {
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
    // This check keeps the rarely needed loop over due timers out of the compiled duty cycle.
    if (timers.nanosUntilDue(now) == 0) {
      queueDueTimers(now);
    }
  }

  @NotInlined
  private void queueDueTimers(long now) {
    Runnable due;
    for (int fired = 0;
        fired < TIMERS_PER_CYCLE && queue.hasReserve() && (due = timers.takeDue(now)) != null;
        fired++) {
      counters.timersFired++;
      add(due);
    }
  }

  /** Holder. The slice that has begun is not expected to be brief. */
  @NotInlined
  void expectSlowSlice(boolean isLong) {
    asker.expectSlowSlice(isLong, sliceStartNanos);
    if (isLong && turnIsBatched) {
      turnIsBatched = false;
      io.flush(this);
    }
  }

  /** Holder. Has another loop look after this one until the running slice ends. */
  public void callStandby() {
    asker.callStandby(sliceStartNanos);
  }

  @NotInlined
  private long help(boolean idle, long now) {
    lastHelpedNanos = now;
    int stolen = thief.steal(idle, now);
    counters.steals += stolen;
    if (idle && stolen > 0) {
      beginTurn(stolen);
      if (thief.isStandby()) {
        spread.leaveSharedCpu(now);
      }
    }
    return machine.nanoTime();
  }

  private boolean isPollDue(long now) {
    return !turnIsOpen && now - lastPollNanos > MIN_POLL_GAP_NANOS && queue.hasReserve();
  }

  /** Asks the poller, and if it {@code sleeps}, waits for an event, a timer or a task. */
  @NotInlined
  private long poll(boolean sleeps, long now) {
    long timeoutNanos = sleeps ? timers.nanosUntilDue(now) : 0;
    boolean paused = false;
    if (timeoutNanos != 0) {
      queue.clearTaken();
      now = idleWait.await(timeoutNanos, now);
      paused = idleWait.paused();
      lastHelpedNanos = now;
    }
    if (timeoutNanos == 0 || paused) {
      io.await(0);
    }
    pacing.polled(now, paused);
    long before = queue.entered();
    io.dispatch(this);
    long woken = queue.entered() - before;
    if (woken >= MIN_BATCHED_TURN) {
      now = machine.nanoTime();
    }
    beginTurn(woken);
    counters.polls++;
    lastPollNanos = now;
    return now;
  }

  /**
   * Any platform thread. Queues the events and timers that a slow slice keeps waiting, so that they
   * can be stolen, and sends what earlier slices have left.
   */
  @NotInlined
  public void pollDuringSlice(long now, long gapNanos) {
    long ticket = token.runningTicket();
    if (ticket == 0 || now - lastPollNanos <= gapNanos || !token.tryBorrow(ticket)) {
      return;
    }
    try {
      if (turnIsOpen) {
        endTurn(now);
      }
      fireTimers(now);
      queue.refill();
      if (queue.hasReserve()) {
        poll(false, now);
        turnIsBatched = false; // The running slice must not leave a send that nobody may flush.
      }
    } finally {
      token.reopen(ticket);
    }
  }

  private void beginTurn(long woken) {
    turnEnd = queue.entered();
    turnIsOpen = queue.size() > 0;
    turnIsBatched = turnIsOpen && woken >= MIN_BATCHED_TURN;
  }

  private boolean turnIsOver(long now) {
    return now - lastPollNanos > MAX_POLL_GAP_NANOS
        || (queue.left() >= turnEnd && (!queue.hasNext() || runNextStreak >= RUN_NEXT_STREAK));
  }

  @NotInlined
  private long endTurn(long now) {
    counters.turns++;
    counters.turnNanos += now - lastPollNanos;
    turnIsOpen = false;
    if (!turnIsBatched) {
      return now;
    }
    turnIsBatched = false;
    io.flush(this);
    return machine.nanoTime();
  }

  /**
   * Holder, within a slice. Queues a thread that the slice has woken or started.
   *
   * @param urgent whether the slice is expected to go on, so that the thread needs another core
   */
  void addFromSlice(GreenThread thread, boolean urgent) {
    queue.addNext(thread);
    if (urgent) {
      asker.addedUrgent(sliceStartNanos);
    }
  }

  /** Holder, within a slice. Queues a task as the next poll would, and calls no other loop. */
  public void addEvent(Runnable task) {
    queue.add(task);
  }

  /** Holder, between slices. Waits for memory rather than lose a wake-up. */
  public void add(Runnable task) {
    if (token.isBorrowed() && task instanceof Task known && defer(known)) {
      return;
    }
    while (true) {
      try {
        queue.add(task);
        return;
      } catch (OutOfMemoryError full) {
        machine.pause(MAX_POLL_GAP_NANOS);
      }
    }
  }

  /**
   * A long runner that waited behind this loop's slow slice would be passed by later ones, which
   * other loops find. So it takes its place in the order of arrival at once (promise 3).
   */
  @NotInlined
  private boolean defer(Task task) {
    return task.isLongRunner() && scheduler.relief.defer(task, false, machine.nanoTime());
  }

  /** Any thread. */
  @NotInlined
  public void post(Runnable task) {
    try {
      queue.post(task);
    } finally {
      sleep.wake(); // The caller may have claimed this loop, which must then wake in any case.
    }
  }

  /** Any platform thread. Waits for memory rather than lose a wake-up. */
  void postPatiently(Runnable task) {
    while (true) {
      try {
        post(task);
        return;
      } catch (OutOfMemoryError full) {
        machine.pause(MAX_POLL_GAP_NANOS);
      }
    }
  }

  @Override
  public boolean tryHold() {
    Carrier carrier = machine.currentCarrier();
    return carrier != null && carrier.loop() == this && carrier.hold();
  }

  @Override
  public void letGo() {
    Carrier carrier = machine.currentCarrier();
    if (carrier != null) {
      carrier.letGo();
    }
  }

  @Override
  public void wake() {
    sleep.wake();
  }

  /** Any thread. Makes up for a waker whose stack overflowed after it had claimed this loop. */
  public void wakeIfClaimed() {
    if (sleep.isAnnounced() && !scheduler.idle.sleepers.get(index)) {
      sleep.wake();
    }
  }

  public boolean hasTask() {
    return !queue.isEmpty();
  }

  /**
   * Whether tasks wait that only the end of the running slice would start. The run-next task may go
   * to an idle core instead (promise 1).
   */
  public boolean needsItsCarrier() {
    return queue.hasBacklog() || (queue.hasNext() && !asker.hasIdleHelper());
  }

  public boolean hasShortTask() {
    return queue.hasShortTask();
  }

  boolean hasBeenInSliceFor(long nanos, long now) {
    return token.runningTicket() != 0 && now - sliceStartNanos > nanos;
  }

  /** Holder. Whether work left for {@link LoopIo#flush} now would soon be flushed, with others'. */
  public boolean isBatching() {
    return turnIsBatched;
  }

  /** Whether a core is left for this loop, beside other processes and the loops before it. */
  boolean hasCore() {
    return scheduler.cores.hasCoreFor(index);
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

  /** How many tasks wait. Takes time in proportion. */
  public long queueDepth() {
    return queue.depth();
  }

  public int timerCount() {
    return timers.size();
  }
}
