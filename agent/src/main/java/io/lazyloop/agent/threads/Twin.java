package io.lazyloop.agent.threads;

import static java.util.Objects.requireNonNull;

import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.agent.jdk.ThreadFields;
import io.lazyloop.agent.jdk.ThreadInternals;
import io.lazyloop.agent.jdk.hooks.ThreadStub;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.loop.GreenThread;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Runs a thread that was written for the platform as a green thread. The program keeps the object
 * that it made, the <em>original</em>, which the JVM never starts. A virtual thread calls its
 * {@code run}, and {@link TwinMethods} makes each of the two answer for the other.
 *
 * <pre>
 * from      to         by       when
 * (none)    selected   maker    it constructs a thread that the threads option selects
 * selected  (none)     starter  the thread must stay on the platform after all
 * selected  alive      starter  it starts the original, holding its monitor
 * (none)    alive      starter  the same, for a library's I/O thread
 * alive     ended      itself   run has returned; it notifies the original's monitor, as the JVM would
 * </pre>
 *
 * The interrupt status is the virtual thread's from the start on. An interrupt that races with the
 * start is not lost: the interrupter (1) sets the original's status and (2) looks for the virtual
 * thread; the starter (1) publishes that and (2) looks at the status. Whoever sees both moves it.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // Each counter has one writer.
public final class Twin extends ThreadFields.Link implements Runnable {
  /** By thread id. Each twin is added by its starter, and removes itself. */
  private static final Map<Long, Twin> ALIVE = new ConcurrentHashMap<>();

  /** The most that have been alive at once. Raised by starters, and reset by anyone. */
  static final AtomicInteger PEAK = new AtomicInteger();

  private static final KeepAlive KEEP_ALIVE = new KeepAlive();

  /**
   * Whether any thread has been selected. Until then a hook costs only a look at this, and the
   * JDK's private fields in {@link ThreadFields} are not needed. Set for good by whoever selects a
   * thread, so that anyone who learns of that thread sees it.
   */
  private static boolean inUse;

  private final Thread original;
  final ParkPermit permit = new ParkPermit();

  /** Written by the starter, before the original counts as alive. */
  private volatile @Nullable Thread virtual;

  /** Written by the starter. The daemon status itself can change once the thread has ended. */
  private boolean keepsJvmAlive;

  // The thread itself adds one to each of these as that period begins and as it ends. So a reader
  // who sees the same even number twice knows that the period did not touch the time in between.
  private volatile int ioWaits;
  private volatile int interruptsAside;

  /** Written and read by the thread itself. */
  private boolean isSettingOwnStatus;

  /** The file whose close is to end the thread's wait. Written and read by the thread itself. */
  @Nullable FileChannel transferSource;

  /** Made when the thread first carries a virtual thread. Written and read by the thread itself. */
  @Nullable StandInCarrier standIn;

  // Each is made when somebody first asks for that figure, and is guarded by this twin's monitor.
  @Nullable UsageMeter cpuTime;
  @Nullable UsageMeter allocation;

  private Twin(Thread original) {
    this.original = original;
  }

  /** Carriers run these classes, and must not wait for them to load. */
  public static void loadClasses() throws ClassNotFoundException {
    Io.initialize(ThreadAccess.class, ThreadFields.class);
    Io.initialize(TwinMethods.class, StandInCarrier.class, ThreadCensus.class);
  }

  static boolean isInUse() {
    return inUse;
  }

  /** Marks an unstarted platform thread for conversion. */
  public static Twin select(Thread original) {
    if (!inUse) {
      inUse = true;
    }
    Twin twin = new Twin(original);
    ThreadFields.setLinkOfOriginal(original, twin);
    return twin;
  }

  /** The twin of a thread that is selected or converted. */
  public static @Nullable Twin ofSelected(Thread thread) {
    return inUse && ThreadFields.linkOfOriginal(thread) instanceof Twin twin ? twin : null;
  }

  /** The twin of an original that has been started. */
  public static @Nullable Twin ofOriginal(Thread thread) {
    Twin twin = ofSelected(thread);
    return twin != null && twin.virtual != null ? twin : null;
  }

  /** The twin whose virtual thread this is. */
  public static @Nullable Twin ofVirtual(Thread thread) {
    return inUse
            && ThreadFields.linkOfVirtual(thread) instanceof Twin twin
            && ThreadAccess.isVirtual(thread)
        ? twin
        : null;
  }

  public static @Nullable Twin current() {
    return ofVirtual(Thread.currentThread());
  }

  /** Whether the caller was written as a virtual thread, and so expects to be treated as one. */
  public static boolean isOnRealVirtualThread() {
    return ThreadAccess.isVirtual(Thread.currentThread()) && current() == null;
  }

  public static List<Twin> alive() {
    return List.copyOf(ALIVE.values());
  }

  public static int aliveCount() {
    return ALIVE.size();
  }

  static @Nullable Twin aliveWithId(long id) {
    return ALIVE.get(id);
  }

  public Thread original() {
    return original;
  }

  long id() {
    return ThreadAccess.id(original);
  }

  /** The twin must have been started. */
  public Thread virtual() {
    return requireNonNull(virtual);
  }

  public void deselect() {
    ThreadFields.setLinkOfOriginal(original, null);
  }

  /** Returns false, having changed nothing, under a scheduler of the application's own. */
  public boolean start() {
    Thread made = ThreadFields.newVirtual(this);
    if (!(ThreadFields.scheduler(made) instanceof GreenThread green)) {
      return false;
    }
    green.expectTimeSlicing();
    keepsJvmAlive = !ThreadFields.isDaemon(original);
    boolean started = false;
    try {
      if (keepsJvmAlive) {
        KEEP_ALIVE.hold(); // If no keeper can start, the original stays new, as on the platform.
      }
      publish(made);
      ThreadFields.markAlive(original);
      ALIVE.put(id(), this);
      for (int now = aliveCount(), peak = PEAK.get(); peak < now; peak = PEAK.get()) {
        PEAK.compareAndSet(peak, now);
      }
      made.start();
      started = true;
    } finally {
      if (!started && virtual != null) {
        end();
      } else if (!started && keepsJvmAlive) {
        KEEP_ALIVE.release();
      }
    }
    return true;
  }

  /** The starter's side of the handshake with an interrupter. */
  void publish(Thread made) {
    ThreadFields.adopt(made, original, this);
    virtual = made;
    postInterrupt();
  }

  @Override
  @SuppressWarnings("DoNotCall") // This is the thread's start.
  public void run() {
    try {
      original.run();
    } catch (Throwable failure) {
      uncaughtException(original, failure);
    } finally {
      try {
        ThreadFields.leaveContainer(original);
      } finally {
        end();
      }
    }
  }

  /** The JVM ignores what a handler throws, but for a line that names it. */
  @Override
  public void uncaughtException(Thread either, Throwable failure) {
    if (!ThreadFields.isAlive(original)) {
      return;
    }
    try {
      original.getUncaughtExceptionHandler().uncaughtException(original, failure);
    } catch (Throwable again) {
      System.err.printf(
          "%nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"%n",
          again.getClass().getName(), ThreadAccess.name(original));
    }
  }

  private void end() {
    try {
      ALIVE.remove(id());
      if (standIn != null) {
        standIn.end();
      }
    } finally {
      synchronized (original) {
        ThreadFields.markTerminated(original);
        original.notifyAll();
      }
      if (keepsJvmAlive) {
        KEEP_ALIVE.release();
      }
    }
  }

  /**
   * Returns null unless the thread is alive, since the original's own state is then right. A
   * platform thread that waits for I/O counts as runnable.
   */
  Thread.@Nullable State state() {
    int stamp = ioStamp();
    Thread.State state = ThreadStub.state(virtual());
    if (!ThreadFields.isAlive(original)) {
      return null;
    }
    return waitedForIoSince(stamp) || state == Thread.State.NEW ? Thread.State.RUNNABLE : state;
  }

  /** A hook in the JDK's method makes the frames a platform thread's. */
  StackTraceElement[] stackTrace() {
    return ThreadFields.isAlive(original) ? virtual().getStackTrace() : new StackTraceElement[0];
  }

  int ioStamp() {
    return ioWaits;
  }

  boolean waitedForIoSince(int stamp) {
    return stamp % 2 != 0 || ioWaits != stamp;
  }

  /** The JDK calls this after it has set the original's own status. */
  @Override
  public void postInterrupt() {
    if (virtual != null && ThreadFields.takeInterrupt(original)) {
      setInterruptStatus();
    }
  }

  /** What {@code Thread.interrupt} does, without what a subclass has added to it. */
  @SuppressWarnings("ReferenceEquality")
  void setInterruptStatus() {
    if (virtual() != Thread.currentThread()) {
      virtual().interrupt();
      return;
    }
    isSettingOwnStatus = true;
    try {
      virtual().interrupt();
    } finally {
      isSettingOwnStatus = false;
    }
  }

  boolean isSettingOwnStatus() {
    return isSettingOwnStatus;
  }

  boolean isInterrupted() {
    int stamp = interruptsAside;
    return stamp % 2 != 0 || ThreadAccess.isInterrupted(virtual()) || interruptsAside != stamp;
  }

  /**
   * The thread itself, before a wait that ignores interrupts. Returns false if none is pending.
   * Otherwise only other threads see the status, until {@link #restoreInterrupt}.
   */
  public boolean setInterruptAside() {
    if (!ThreadAccess.isInterrupted(virtual())) {
      return false;
    }
    // This returns at once, and uses up the permit that the interrupt left.
    ThreadInternals.park(0);
    interruptsAside++;
    return ThreadStub.takeOwnInterrupt();
  }

  public void restoreInterrupt() {
    setInterruptStatus();
    interruptsAside++;
  }

  /** The thread itself. Leaves its permit alone. */
  public void parkForIo(long nanos) {
    if (transferSource != null && !transferSource.isOpen()) {
      throw new TwinFiles.SourceClosedException();
    }
    ioWaits++;
    try {
      ThreadInternals.park(nanos);
    } finally {
      ioWaits++;
    }
  }
}
