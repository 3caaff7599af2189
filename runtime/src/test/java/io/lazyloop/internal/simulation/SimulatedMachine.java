package io.lazyloop.internal.simulation;

import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Machine;
import io.lazyloop.internal.loop.Submitter;
import io.lazyloop.internal.sync.Parker;
import java.util.IdentityHashMap;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/**
 * Cores, a clock and platform threads, all on the caller's thread. Each platform thread is a
 * continuation that runs the scheduler's real code, and gives way whenever it spends time, which
 * includes each reading of the clock. The seed decides everything else.
 */
final class SimulatedMachine implements Machine {
  private static final ContinuationScope SCOPE = new ContinuationScope("simulation");

  private record Event(long nanos, long order, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return nanos != other.nanos
          ? Long.compare(nanos, other.nanos)
          : Long.compare(order, other.order);
    }
  }

  private final class PlatformThread implements Runnable {
    final Continuation continuation;
    final Submitter submitter = new Submitter(threads++);
    final Carrier carrier;
    long cpuNanos;
    boolean sleeping;
    long timeSliceNanos;

    PlatformThread(Carrier carrier, Runnable body) {
      this.carrier = carrier;
      continuation = new Continuation(SCOPE, body);
    }

    @Override
    public void run() {
      if (now < pausedUntil) {
        at(pausedUntil + random.nextLong(Costs.WAKE_LATENCY), this);
        return;
      }
      current = this;
      continuation.run();
      current = null;
      if (continuation.isDone() && carrier != null) {
        carriers.remove(carrier);
      }
    }
  }

  /** A futex or a poller's sleep. */
  class SimulatedParker implements Parker {
    private PlatformThread sleeper;
    private boolean permit;
    private long sleeps;

    @Override
    public void await(long timeoutNanos) {
      if (timeoutNanos == 0) {
        return;
      }
      if (!permit) {
        sleeper = current;
        long sleep = ++sleeps;
        if (timeoutNanos != FOREVER) {
          at(now + timeoutNanos + Costs.TIMER_SLACK, () -> timeOut(sleep));
        }
        sleepChanged(true);
        suspend();
        spend(Costs.SLEEP_AND_RESUME);
        wakeUps++;
      }
      permit = false;
    }

    private void timeOut(long sleep) {
      if (sleep == sleeps) {
        resume(0);
      }
    }

    @Override
    public void wake() {
      permit = true;
      if (resume(Costs.WAKE_LATENCY + random.nextLong(Costs.WAKE_LATENCY))) {
        spend(Costs.WAKE_CALL);
      }
    }

    boolean resume(long latency) {
      if (sleeper == null) {
        return false;
      }
      at(now + latency, sleeper);
      sleeper = null;
      sleepChanged(false);
      return true;
    }

    void sleepChanged(boolean asleep) {}
  }

  final SplittableRandom random;

  /** The cores that other processes leave to this one. */
  int cores;

  long wakeUps;
  int peakCarriers;
  long usedHeapBytes;
  long garbageBytes;
  long collections;
  long maxHeapBytes = 1L << 40;

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private final IdentityHashMap<Carrier, PlatformThread> carriers = new IdentityHashMap<>();
  private final Submitter outside = new Submitter(0);
  private long now = 1_000_000_000;
  private long pausedUntil;
  private long scheduled;
  private int threads;
  private PlatformThread current;
  private int computing;
  private int sleepingLoops;
  private long idleCoreNanos;
  private long availableCpuNanos;

  SimulatedMachine(int cores, long seed) {
    this.cores = cores;
    random = new SplittableRandom(seed);
  }

  long now() {
    return now;
  }

  /** How long, in all, some loop has slept while a core was free. */
  long idleCoreNanos() {
    return idleCoreNanos;
  }

  int carriers() {
    return carriers.size();
  }

  void loopSleeps(boolean asleep) {
    sleepingLoops += asleep ? 1 : -1;
  }

  /** Something happens outside the JVM, and takes none of its time. */
  void at(long nanos, Runnable action) {
    events.add(new Event(nanos, scheduled++, action));
  }

  void runFor(long nanos) {
    boolean[] over = {false};
    at(now + nanos, () -> over[0] = true);
    while (!over[0]) {
      Event event = events.remove();
      advanceTo(event.nanos);
      event.action.run();
    }
  }

  private void advanceTo(long nanos) {
    if (sleepingLoops > 0 && computing < cores) {
      idleCoreNanos += Math.max(0, nanos - Math.max(now, pausedUntil));
    }
    availableCpuNanos += cores * (nanos - now);
    now = nanos;
  }

  /** Stops every thread, as the collector does. */
  void pauseJvm(long nanos) {
    pausedUntil = now + nanos;
  }

  void spend(long nanos) {
    spend(nanos, nanos);
  }

  private void spend(long wallNanos, long cpuNanos) {
    if (current == null) {
      return;
    }
    if (now + wallNanos < events.element().nanos) {
      advanceTo(now + wallNanos);
    } else {
      at(now + wallNanos, current);
      Continuation.yield(SCOPE);
    }
    current.cpuNanos += cpuNanos;
  }

  /** The application's work, which takes longer while it outnumbers the cores. */
  void compute(long nanos) {
    computing++;
    for (long left = nanos; left > 0; left -= Costs.TIME_STEP) {
      long step = Math.min(left, Costs.TIME_STEP);
      spend(step * Math.max(computing, cores) / cores, step);
    }
    computing--;
  }

  private void suspend() {
    current.sleeping = true;
    Continuation.yield(SCOPE);
    current.sleeping = false;
  }

  void startPlatformThread(Runnable body) {
    at(now, new PlatformThread(null, body));
  }

  @Override
  public long nanoTime() {
    spend(Costs.CLOCK_READ);
    return now;
  }

  @Override
  public Carrier currentCarrier() {
    return current == null ? null : current.carrier;
  }

  @Override
  public Submitter currentSubmitter() {
    return current == null ? outside : current.submitter;
  }

  @Override
  public void startCarrier(Carrier carrier, Runnable body) {
    PlatformThread thread = new PlatformThread(carrier, body);
    carriers.put(carrier, thread);
    peakCarriers = Math.max(peakCarriers, carriers.size());
    spend(Costs.THREAD_START);
    at(now, thread);
  }

  @Override
  public void startWatchdog(Runnable body) {
    startPlatformThread(body);
  }

  @Override
  public boolean isThreadMounted() {
    return true;
  }

  @Override
  public void spin() {
    spend(Costs.SPIN);
  }

  @Override
  public Parker newParker() {
    return new SimulatedParker();
  }

  @Override
  public void pause(long nanos) {
    at(now + nanos + Costs.TIMER_SLACK, current);
    suspend();
  }

  @Override
  public long cpuNanos(Carrier carrier) {
    spend(Costs.CPU_CLOCK_READ);
    PlatformThread thread = carriers.get(carrier);
    return thread == null ? -1 : thread.cpuNanos;
  }

  @Override
  public boolean wantsCpu(Carrier carrier) {
    PlatformThread thread = carriers.get(carrier);
    return thread != null && !thread.sleeping;
  }

  @Override
  public int currentCpu() {
    return -1; // This kernel always finds the idle core.
  }

  @Override
  public void leaveCpu(int cpu) {
    throw new IllegalStateException("no carrier has a CPU to leave");
  }

  @Override
  public long availableCpuNanos() {
    return availableCpuNanos;
  }

  @Override
  public void setTimeSlice(Carrier carrier, long nanos) {
    carriers.get(carrier).timeSliceNanos = nanos; // This kernel preempts at once in any case.
  }

  @Override
  public void shortenWatchdogTimeSlice() {}

  long timeSliceNanos() {
    return current.timeSliceNanos;
  }

  @Override
  public boolean hasChildProcess() {
    return false;
  }

  @Override
  public long usedHeapBytes() {
    return usedHeapBytes + garbageBytes;
  }

  @Override
  public long collections() {
    return collections;
  }

  @Override
  public void collectGarbage() {
    collections++;
    garbageBytes = 0;
  }

  @Override
  public long maxHeapBytes() {
    return maxHeapBytes;
  }
}
