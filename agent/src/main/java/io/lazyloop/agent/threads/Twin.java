package io.lazyloop.agent.threads;

import static java.util.Objects.requireNonNull;

import io.lazyloop.agent.jdk25.ThreadFields;
import io.lazyloop.internal.loop.GreenThread;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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
 * start may be lost, as {@code Thread} allows for a thread that is not yet alive.
 */
public final class Twin extends ThreadFields.Link implements Runnable {
  /** Each twin is added by its starter, and removes itself. */
  private static final Set<Twin> ALIVE = ConcurrentHashMap.newKeySet();

  private static final KeepAlive KEEP_ALIVE = new KeepAlive();

  private final Thread original;
  final ParkPermit permit = new ParkPermit();

  /** Written by the starter, before the original counts as alive. */
  private volatile @Nullable Thread virtual;

  /** Written by the starter. The daemon status itself can change once the thread has ended. */
  private boolean keepsJvmAlive;

  /** Written by the thread itself. A platform thread that waits for I/O counts as runnable. */
  private volatile boolean waitsForIo;

  private Twin(Thread original) {
    this.original = original;
  }

  /** Marks an unstarted platform thread for conversion. */
  static Twin select(Thread original) {
    Twin twin = new Twin(original);
    ThreadFields.setLinkOfOriginal(original, twin);
    return twin;
  }

  /** The twin of a thread that is selected or converted. */
  static @Nullable Twin ofSelected(Thread thread) {
    return ThreadFields.linkOfOriginal(thread) instanceof Twin twin ? twin : null;
  }

  /** The twin of an original that has been started. */
  public static @Nullable Twin ofOriginal(Thread thread) {
    return ThreadFields.linkOfOriginal(thread) instanceof Twin twin && twin.virtual != null
        ? twin
        : null;
  }

  /** The twin whose virtual thread this is. */
  public static @Nullable Twin ofVirtual(Thread thread) {
    return ThreadFields.linkOfVirtual(thread) instanceof Twin twin && thread.isVirtual()
        ? twin
        : null;
  }

  public static @Nullable Twin current() {
    return ofVirtual(Thread.currentThread());
  }

  /** Whether the caller was written as a virtual thread, and so expects to be treated as one. */
  public static boolean isOnRealVirtualThread() {
    return Thread.currentThread().isVirtual() && current() == null;
  }

  public static List<Twin> alive() {
    return List.copyOf(ALIVE);
  }

  public Thread original() {
    return original;
  }

  /** The twin must have been started. */
  public Thread virtual() {
    return requireNonNull(virtual);
  }

  void deselect() {
    ThreadFields.setLinkOfOriginal(original, null);
  }

  /** Returns false, having changed nothing, under a scheduler of the application's own. */
  boolean start() {
    Thread made = ThreadFields.newVirtual(this);
    if (!(ThreadFields.scheduler(made) instanceof GreenThread green)) {
      return false;
    }
    green.expectTimeSlicing();
    ThreadFields.adopt(made, original, this);
    virtual = made;
    if (ThreadFields.swapInterrupted(original, false)) {
      made.interrupt();
    }
    ThreadFields.markAlive(original);
    boolean started = false;
    try {
      if (!original.isDaemon()) {
        keepsJvmAlive = true;
        KEEP_ALIVE.hold();
      }
      ALIVE.add(this);
      made.start();
      started = true;
    } finally {
      if (!started) {
        end();
      }
    }
    return true;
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
          again.getClass().getName(), original.getName());
    }
  }

  private void end() {
    try {
      ALIVE.remove(this);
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

  /** Returns null unless the thread is alive, since the original's own state is then right. */
  Thread.@Nullable State state() {
    Thread.State state = virtual().getState();
    if (!ThreadFields.isAlive(original)) {
      return null;
    }
    return waitsForIo || state == Thread.State.NEW ? Thread.State.RUNNABLE : state;
  }

  /** The status may be on its way from either object to the other, so this looks at one twice. */
  boolean isInterrupted() {
    return virtual().isInterrupted()
        || ThreadFields.isInterrupted(original)
        || virtual().isInterrupted();
  }

  /**
   * The thread itself, before a wait that ignores interrupts. Returns false if none is pending.
   * Otherwise the original keeps the status, for others to see, until {@link #restoreInterrupt}.
   */
  boolean setInterruptAside() {
    if (!virtual().isInterrupted()) {
      return false;
    }
    ThreadFields.swapInterrupted(original, true);
    ThreadFields.park(0); // This returns at once, and uses up the permit that the interrupt left.
    return Thread.interrupted();
  }

  void restoreInterrupt() {
    virtual().interrupt();
    ThreadFields.swapInterrupted(original, false);
  }

  /** The thread itself. Leaves its permit alone. */
  public void parkForIo(long nanos) {
    waitsForIo = true;
    try {
      ThreadFields.park(nanos);
    } finally {
      waitsForIo = false;
    }
  }
}
