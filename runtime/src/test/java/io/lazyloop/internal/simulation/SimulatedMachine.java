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
    Activity activity = Activity.RUNNING;
    double weight = 1;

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
        suspend(Activity.WAITING);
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

  private final int cores;

  long wakeUps;
  int peakCarriers;
  int lowered;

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
  private double computingWeight;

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

  /** The application's work. Threads that outnumber the cores share them by their weights. */
  void compute(long nanos) {
    PlatformThread thread = current;
    computing++;
    for (long left = nanos; left > 0; left -= Costs.TIME_STEP) {
      long step = Math.min(left, Costs.TIME_STEP);
      double weight = thread.weight;
      computingWeight += weight;
      double slowdown = computing <= cores ? 1 : Math.max(1, computingWeight / weight / cores);
      spend((long) (step * slowdown), step);
      computingWeight -= weight;
    }
    computing--;
  }

  /** Waits as a thread does whose allocation the collector holds up. */
  void waitInJvm(long nanos) {
    at(now + nanos, current);
    suspend(Activity.WAITING);
  }

  private void suspend(Activity activity) {
    current.activity = activity;
    Continuation.yield(SCOPE);
    current.activity = Activity.RUNNING;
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
  public boolean hasEnded(Runnable task) {
    return ((SimulatedThread) task).ended;
  }

  @Override
  public Parker newParker() {
    return new SimulatedParker();
  }

  @Override
  public void pause(long nanos) {
    at(now + nanos + Costs.TIMER_SLACK, current);
    suspend(Activity.BLOCKED);
  }

  @Override
  public long cpuNanos(Carrier carrier) {
    spend(Costs.CPU_CLOCK_READ);
    PlatformThread thread = carriers.get(carrier);
    return thread == null ? -1 : thread.cpuNanos;
  }

  @Override
  public Activity activity(Carrier carrier) {
    return carriers.get(carrier).activity;
  }

  @Override
  public void lowerPriority(Carrier carrier, int niceness) {
    lowered += carrier.priority.isLowered() ? 0 : 1;
    carriers.get(carrier).weight /=
        Math.pow(Costs.WEIGHT_PER_NICE, carrier.priority.lowerTo(niceness));
  }

  @Override
  public boolean hasChildProcess() {
    return false;
  }
}
