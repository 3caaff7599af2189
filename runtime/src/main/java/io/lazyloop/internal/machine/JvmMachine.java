package io.lazyloop.internal.machine;

import io.lazyloop.bridge.Niceness;
import io.lazyloop.internal.ThreadGroups;
import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Machine;
import io.lazyloop.internal.loop.ParkingIo;
import io.lazyloop.internal.loop.Submitter;
import io.lazyloop.internal.sync.Parker;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The real machine: this JVM's clock and threads. */
public final class JvmMachine implements Machine {
  private static final File OWN_CHILDREN = new File("/proc/thread-self/children");
  private static final ThreadLocal<Submitter> SUBMITTERS = new ThreadLocal<>();

  public final Spawner spawner = new Spawner();
  final StartGate startGate = new StartGate();
  final boolean asksKernel;
  private final ThreadGroup group = new ThreadGroup(ThreadGroups.root(), "lazyloop");
  private final CarrierProbe watchdogProbe;

  /** Watchdog. Whether the spawner is still to be started. */
  private boolean needsSpawner;

  /**
   * Makes no thread yet.
   *
   * @param asksKernel whether it makes Linux's system calls itself
   * @param hooksSpawns whether new threads and processes can be kept from a lowered priority
   */
  public JvmMachine(boolean asksKernel, boolean hooksSpawns) {
    this.asksKernel = asksKernel;
    watchdogProbe = newProbe();
    // Without that file a lowered carrier could never retire.
    needsSpawner = asksKernel && hooksSpawns && OWN_CHILDREN.canRead();
  }

  /** The group of lazyloop's own platform threads. */
  public ThreadGroup threadGroup() {
    return group;
  }

  public CarrierProbe newProbe() {
    return CarrierProbe.create(asksKernel);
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
      submitter = new Submitter((int) Jdk.idOf(Thread.currentThread()));
      SUBMITTERS.set(submitter);
    }
    return submitter;
  }

  /** The threads that the caller has started so far will not count towards a batch. */
  public void forgetChildren() {
    SUBMITTERS.remove();
  }

  @Override
  public void startCarrier(Carrier carrier, Runnable body) {
    carrier.thread = new ProbedThread(this, carrier, body);
    startGate.start(carrier.thread);
  }

  @Override
  public void startWatchdog(Runnable body) {
    startGate.start(newDaemon(body, "lazyloop-watchdog"));
    startGate.open();
  }

  private Thread newDaemon(Runnable body, String name) {
    Thread thread = new Thread(group, body, name, 0, false);
    thread.setDaemon(true);
    return thread;
  }

  @Override
  public boolean isThreadMounted() {
    return !(Thread.currentThread() instanceof ProbedThread);
  }

  @Override
  public boolean hasEnded(Runnable task) {
    return Jdk.hasEnded(task);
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
    if (!(carrier.thread instanceof ProbedThread thread)) {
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
  public Activity activity(Carrier carrier) {
    try {
      return carrier.thread instanceof ProbedThread thread
          ? watchdogProbe.activity(thread)
          : Activity.UNKNOWN;
    } catch (OutOfMemoryError full) {
      return Activity.UNKNOWN;
    }
  }

  @Override
  public void lowerPriority(Carrier carrier, int niceness) {
    if (needsSpawner) {
      needsSpawner = false; // If no thread can be had, priorities stay as they are.
      startGate.start(newDaemon(spawner, "lazyloop-spawner"));
    }
    if (spawner.isServing && carrier.thread instanceof ProbedThread thread) {
      Niceness.raise(thread.nativeId, carrier.priority.lowerTo(niceness));
    }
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
}
