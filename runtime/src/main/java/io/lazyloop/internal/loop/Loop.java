package io.lazyloop.internal.loop;

import static io.lazyloop.internal.policy.Tuning.OVERDUE_NANOS;
import static io.lazyloop.internal.policy.Tuning.POLL_GAP_NANOS;
import static io.lazyloop.internal.policy.Tuning.QUANTUM_NANOS;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.policy.LoopLoad;
import io.lazyloop.internal.sync.RunQueue;
import io.lazyloop.internal.sync.Sleep;
import io.lazyloop.internal.sync.Token;
import io.lazyloop.internal.timer.Timers;
import org.jspecify.annotations.Nullable;

/**
 * Run queues, a timer queue and a poller, and the duty cycle over them. A <em>turn</em> is the
 * tasks that were ready at the last poll.
 */
public final class Loop implements Timers.Owner {
  /** Bounds how long a burst of timers keeps the loop held. */
  private static final int TIMERS_PER_CYCLE = 256;

  private final int index;
  private final Scheduler scheduler;
  private final Machine machine;
  public final LoopIo io;
  public final LoopLoad load;
  public final LoopCounters counters = new LoopCounters();
  public final Token token = new Token();
  public final Sleep sleep = new Sleep();
  public final Balancer balancer;
  final Timers timers = new Timers(this);
  final RunOrder tasks;

  /** Holder; published to others by the token. */
  long sliceStartNanos;

  // Holder.
  private long lastPollNanos;
  private long pollerEmptyNanos;
  private long lastHelpedNanos;
  private long turnEnd;

  /** Holder. From then on its own tasks get a quantum, before a thread that waits for a core. */
  private long lastComputedNanos;

  /** The last slice during which a borrower found an event or a timer. Others read it as a hint. */
  private long delayingTicket;

  Loop(int index, Scheduler scheduler, LoopIo io) {
    this.index = index;
    this.scheduler = scheduler;
    this.io = io;
    machine = scheduler.machine;
    long now = machine.nanoTime();
    tasks = new RunOrder(scheduler.settings().queueCapacity());
    load = new LoopLoad(now);
    balancer = new Balancer(this, scheduler, now);
    sliceStartNanos = now;
    lastPollNanos = now;
    pollerEmptyNanos = now;
    lastHelpedNanos = now;
    lastComputedNanos = now;
  }

  /**
   * Holder. The duty cycle: serves timers, I/O and other loops until there is a task to run. A loop
   * that has run dry polls, then tries to steal, then sleeps, and after each sleep tries again. A
   * busy one polls between turns, and looks at the others once a quantum.
   */
  @NotInlined
  Runnable next(Carrier carrier, long now) {
    boolean polled = false;
    boolean searched = false;
    while (true) {
      fireTimers(now);
      tasks.refill();
      boolean dry = tasks.isEmpty();
      boolean admits =
          scheduler.cores.hasRunnable(now) && (dry || now - lastComputedNanos > QUANTUM_NANOS);
      boolean idle = dry && !admits;
      boolean helps =
          !searched && (idle ? balancer.seesVictim() : now - lastHelpedNanos > QUANTUM_NANOS);
      if (helps && (polled || !idle)) { // An idle loop's own events come first.
        now = help(idle, now);
        searched = true;
      } else if (idle || (!polled && isPollDue(now))) {
        now = poll(idle && !helps, now);
        if (load.windowIsOver(now)) {
          load.endWindow(now, machine.cpuNanos(carrier));
        }
        polled = true;
        searched &= !idle;
      } else {
        lastComputedNanos = admits ? now : lastComputedNanos;
        Runnable task = admits ? scheduler.cores.take(carrier.seat, now) : tasks.take(now);
        if (task != null) {
          beginSlice(now);
          return task;
        }
      }
    }
  }

  private void beginSlice(long now) {
    sliceStartNanos = now;
    try {
      balancer.sliceBegins(now);
    } catch (RuntimeException | Error failure) {
      scheduler.relief.failed(failure); // A task that has been taken must not be lost.
    }
  }

  /** Holder. The slice that began at {@link #sliceStartNanos} has ended, or has lost the loop. */
  public void endSlice(@Nullable GreenThread thread, long now) {
    balancer.sliceEnded(thread, now);
    lastComputedNanos = now - sliceStartNanos > QUANTUM_NANOS ? now : lastComputedNanos;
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
        fired < TIMERS_PER_CYCLE && tasks.ready.hasReserve() && (due = timers.takeDue(now)) != null;
        fired++) {
      counters.timersFired++;
      queuePatiently(due, true);
    }
  }

  @NotInlined
  private long help(boolean idle, long now) {
    lastHelpedNanos = now;
    counters.steals += balancer.steal(idle, now);
    return machine.nanoTime();
  }

  /** New events only join the tail, so an early poll would gain little. */
  private boolean isPollDue(long now) {
    long gapNanos = tasks.ready.left() >= turnEnd ? POLL_GAP_NANOS : QUANTUM_NANOS;
    return now - lastPollNanos > gapNanos && tasks.ready.hasReserve();
  }

  /** Asks the poller, and if it {@code sleeps}, waits for an event, a timer or a task. */
  @NotInlined
  private long poll(boolean sleeps, long now) {
    counters.polls++;
    long timeoutNanos = sleeps ? timers.nanosUntilDue(now) : 0;
    if (timeoutNanos == 0) {
      io.await(0);
    } else {
      long before = now;
      now = sleep(timeoutNanos, now);
      balancer.addLost(before - now);
      lastHelpedNanos = now;
      pollerEmptyNanos = now - before > OVERDUE_NANOS ? now : pollerEmptyNanos; // It did sleep.
    }
    pollerEmptyNanos = io.dispatch(this, pollerEmptyNanos) ? now : pollerEmptyNanos;
    turnEnd = tasks.ready.entered();
    lastPollNanos = now;
    return now;
  }

  /** The sleeper's side of the sleep handshake, and then the waker's side of the watchdog's. */
  @NotInlined
  long sleep(long timeoutNanos, long now) {
    tasks.clearTaken();
    load.sleepBegan(now);
    sleep.announce(io);
    try {
      timeoutNanos = balancer.beginSleep(timeoutNanos);
      boolean hasWork = !tasks.isEmpty() || timers.hasPosts() || scheduler.cores.hasRunnable(now);
      io.await(hasWork ? 0 : timeoutNanos);
    } finally {
      balancer.endSleep();
      sleep.end();
      now = machine.nanoTime();
      load.sleepEnded(now);
      scheduler.relief.loopWoke();
    }
    return now;
  }

  /**
   * Any platform thread. Queues the events and timers that a slow slice keeps waiting, so that they
   * can be stolen.
   */
  @NotInlined
  public void pollDuringSlice(long now, long gapNanos) {
    long ticket = token.runningTicket();
    if (ticket == 0 || now - lastPollNanos <= gapNanos || !token.tryBorrow(ticket)) {
      return;
    }
    try {
      long before = tasks.ready.entered();
      fireTimers(now);
      tasks.refill();
      if (tasks.ready.hasReserve()) {
        poll(false, now);
      }
      delayingTicket = tasks.ready.entered() == before ? delayingTicket : ticket;
    } finally {
      token.reopen(ticket);
    }
  }

  /**
   * Holder, within a slice. Queues a thread that the slice has woken or started. A child with no
   * woken thread ahead of it runs next, as on stock, because its parent may be about to join it.
   */
  void addFromSlice(GreenThread thread) {
    (tasks.woken.isEmpty() ? tasks.woken : tasks.queueFor(thread)).add(thread);
  }

  /** Holder. Queues a task as the next poll would, and wakes no other loop. */
  public void addEvent(Runnable task) {
    tasks.ready.add(task);
  }

  /** Any platform thread. Waits for memory rather than lose a wake-up. */
  public void queuePatiently(Runnable task, boolean isHolder) {
    while (true) {
      try {
        if (isHolder) {
          addEvent(task);
        } else {
          post(task);
        }
        return;
      } catch (OutOfMemoryError full) {
        machine.pause(QUANTUM_NANOS);
      }
    }
  }

  /** Any thread. Queues an event. */
  public void post(Runnable task) {
    post(task, tasks.ready);
  }

  /** Any thread. */
  @NotInlined
  void post(Runnable task, RunQueue queue) {
    try {
      queue.post(task);
    } finally {
      sleep.wake(); // The caller may have claimed this loop, which must then wake in any case.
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
    return !tasks.isEmpty();
  }

  /** Whether the slice with this ticket keeps any work waiting, or has done so. */
  public boolean isDelayedBy(long ticket) {
    return hasTask() || delayingTicket == ticket;
  }

  public int index() {
    return index;
  }

  /** How many tasks wait. Takes time in proportion. */
  public long queueDepth() {
    return tasks.depth();
  }

  public int timerCount() {
    return timers.size();
  }
}
