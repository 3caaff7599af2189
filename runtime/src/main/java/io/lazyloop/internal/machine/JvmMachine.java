package io.lazyloop.internal.machine;

import io.lazyloop.bridge.CpuTimes;
import io.lazyloop.bridge.SeccompFilter;
import io.lazyloop.internal.ThreadGroups;
import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Machine;
import io.lazyloop.internal.loop.ParkingIo;
import io.lazyloop.internal.loop.Settings;
import io.lazyloop.internal.loop.Submitter;
import io.lazyloop.internal.policy.Tuning;
import io.lazyloop.internal.sync.Parker;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** The real machine: this JVM's clock, threads and heap. */
public final class JvmMachine implements Machine {
  private static final File OWN_CHILDREN = new File("/proc/thread-self/children");

  final StartGate startGate = new StartGate();
  private final boolean asksKernel;
  private final boolean movesCarriers;
  private final ThreadGroup group = new ThreadGroup(ThreadGroups.root(), "lazyloop");

  /** Seccomp filters often forbid the calls that change how a thread is scheduled. */
  private final boolean mayDirectKernel;

  private final CarrierProbe watchdogProbe;
  private final @Nullable CpuTimes cpuTimes;
  private static final ThreadLocal<Submitter> SUBMITTERS = new ThreadLocal<>();

  /** The latest thread of each carrier's number. Written by whoever starts carriers. */
  private final AtomicReferenceArray<@Nullable ProbedThread> threads;

  // Watchdog. The next collection clears the canary.
  private WeakReference<Object> canary = new WeakReference<>(new Object());
  private long collections;

  /** With {@code asksKernel} it makes Linux's system calls itself. */
  public JvmMachine(boolean asksKernel, Settings settings) {
    this.asksKernel = asksKernel;
    watchdogProbe = newProbe();
    threads = new AtomicReferenceArray<>(settings.maxCarriers());
    mayDirectKernel = asksKernel && !SeccompFilter.PRESENT;
    // Whoever asks for more loops than CPUs expects them to share.
    boolean loopsHaveCpus =
        settings.loops() > 1 && settings.loops() <= Runtime.getRuntime().availableProcessors();
    movesCarriers = mayDirectKernel && loopsHaveCpus;
    cpuTimes = asksKernel && loopsHaveCpus ? new CpuTimes() : null;
  }

  /** The group of lazyloop's own platform threads. */
  public ThreadGroup threadGroup() {
    return group;
  }

  public CarrierProbe newProbe() {
    return CarrierProbe.create(asksKernel);
  }

  public @Nullable ProbedThread threadOf(Carrier carrier) {
    return threads.get(carrier.number());
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public @Nullable Carrier currentCarrier() {
    return Carrier.current();
  }

  @Override
  public Submitter currentSubmitter() {
    Submitter submitter = SUBMITTERS.get();
    if (submitter == null) {
      submitter = new Submitter((int) Thread.currentThread().threadId());
      SUBMITTERS.set(submitter);
    }
    return submitter;
  }

  @Override
  public void startCarrier(Carrier carrier, Runnable body) {
    ProbedThread thread = new ProbedThread(this, carrier, body);
    threads.set(carrier.number(), thread);
    startGate.start(thread);
  }

  @Override
  public void startWatchdog(Runnable body) {
    Thread thread = new Thread(group, body, "lazyloop-watchdog", 0, false);
    thread.setDaemon(true);
    startGate.start(thread);
    startGate.open();
  }

  @Override
  public boolean isThreadMounted() {
    return !(Thread.currentThread() instanceof ProbedThread);
  }

  @Override
  public void spin() {
    Thread.onSpinWait();
  }

  @Override
  public Parker newParker() {
    return new ParkingIo();
  }

  @Override
  public void pause(long nanos) {
    Jdk.pausePlatformThread(nanos);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  @NotInlined
  public long cpuNanos(Carrier carrier) {
    ProbedThread thread = threadOf(carrier);
    if (thread == null) {
      return -1;
    }
    CarrierProbe probe = thread == Jdk.platformThread() ? thread.probe : watchdogProbe;
    try {
      return probe == null ? -1 : probe.cpuNanos(thread);
    } catch (OutOfMemoryError full) {
      return -1;
    }
  }

  @Override
  public boolean wantsCpu(Carrier carrier) {
    ProbedThread thread = threadOf(carrier);
    try {
      return thread != null && (asksKernel ? watchdogProbe.wantsCpu(thread) : ranLately(thread));
    } catch (OutOfMemoryError full) {
      return false;
    }
  }

  private boolean ranLately(ProbedThread thread) {
    return thread.progress.ranLately(watchdogProbe.cpuNanos(thread), System.nanoTime());
  }

  @Override
  @NotInlined
  public int currentCpu() {
    CarrierProbe probe = movesCarriers ? ownProbe() : null;
    return probe == null ? -1 : probe.currentCpu();
  }

  @Override
  public void leaveCpu(int cpu) {
    CarrierProbe probe = ownProbe();
    if (probe != null) {
      probe.leaveCpu(cpu);
    }
  }

  @Override
  public long availableCpuNanos() {
    return cpuTimes == null ? -1 : cpuTimes.availableNanos();
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  @NotInlined
  public void setTimeSlice(Carrier carrier, long nanos) {
    ProbedThread thread = mayDirectKernel ? threadOf(carrier) : null;
    if (thread != null && thread.probe != null && thread.timeSliceNanos != nanos) {
      CarrierProbe probe = thread == Jdk.platformThread() ? thread.probe : watchdogProbe;
      try {
        probe.setTimeSlice(thread.nativeId, nanos);
        thread.timeSliceNanos = nanos;
      } catch (OutOfMemoryError ignored) {
        // The caller may hold a loop, and asks again within one load window.
      }
    }
  }

  @Override
  public void shortenWatchdogTimeSlice() {
    if (mayDirectKernel) {
      watchdogProbe.setTimeSlice(watchdogProbe.currentNativeId(), Tuning.SHORT_TIME_SLICE_NANOS);
    }
  }

  private static @Nullable CarrierProbe ownProbe() {
    return Jdk.platformThread() instanceof ProbedThread thread ? thread.probe : null;
  }

  /** Only Linux ties a child to the thread that forked it. If it will not say, there may be one. */
  @Override
  public boolean hasChildProcess() {
    try (FileInputStream children = new FileInputStream(OWN_CHILDREN)) {
      return children.read() >= 0;
    } catch (IOException unreadable) {
      return System.getProperty("os.name", "").equals("Linux");
    }
  }

  @Override
  public long usedHeapBytes() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  @Override
  public long collections() {
    if (canary.refersTo(null)) {
      collections++;
      try {
        canary = new WeakReference<>(new Object());
      } catch (OutOfMemoryError full) {
        // Until there is room, each call counts one more.
      }
    }
    return collections;
  }

  @Override
  public void collectGarbage() {
    System.gc();
  }

  @Override
  public long maxHeapBytes() {
    return Runtime.getRuntime().maxMemory();
  }
}
