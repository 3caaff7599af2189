package io.lazyloop.internal.loop;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/**
 * The thread that looks at stalled carriers, and may do what the watchdog must not: lock, log and
 * take stack traces. It exists only while there is something to see.
 */
public final class Lookout {
  /** The least time between two looks, however many alerts come. */
  public static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** What the thread does. Looks never overlap, and each sees what the last one wrote. */
  public interface Duty {
    /** Returns how soon to look again without an alert, or {@link LoopIo#FOREVER}. */
    long look();
  }

  private final Summons summons = new Summons();
  private final ThreadGroup group;

  /** Written once, when the agent has started. */
  private volatile @Nullable Duty duty;

  /** Written by each thread before it reads the summons; a caller does the reverse. */
  private volatile @Nullable Thread thread;

  /** Written by a caller that could start no thread. */
  private volatile long refusedNanos = System.nanoTime() - Spares.RETRY_NANOS;

  Lookout(ThreadGroup group) {
    this.group = group;
  }

  public void assign(Duty assigned) {
    Unsafe.getUnsafe().ensureClassInitialized(Worker.class); // the watchdog must load no class
    duty = assigned;
  }

  /** A carrier has begun or ended work away from the loops. Not for a loop's holder to call. */
  void alert() {
    Duty assigned = duty;
    if (assigned == null || System.nanoTime() - refusedNanos < Spares.RETRY_NANOS) {
      return;
    }
    if (!summons.call()) {
      LockSupport.unpark(thread);
      return;
    }
    try {
      new Worker(assigned).start();
    } catch (OutOfMemoryError noMemoryOrThread) {
      refusedNanos = System.nanoTime();
      summons.abandon();
    }
  }

  private final class Worker extends Thread {
    private final Duty work;

    Worker(Duty work) {
      super(group, null, "lazyloop-lookout", 0, false);
      setDaemon(true);
      this.work = work;
    }

    @Override
    public void run() {
      thread = this;
      while (true) {
        long answered = summons.calls();
        long pause = look();
        long start = System.nanoTime();
        rest();
        long limit = pause == LoopIo.FOREVER ? KEEP_ALIVE_NANOS : pause;
        for (long left;
            summons.calls() == answered && (left = limit - (System.nanoTime() - start)) > 0; ) {
          Thread.interrupted(); // or it would never park again
          LockSupport.parkNanos(this, left);
        }
        if (pause == LoopIo.FOREVER && summons.tryLeave(answered)) {
          return;
        }
      }
    }

    private long look() {
      try {
        return work.look();
      } catch (RuntimeException | Error ignored) {
        // The heap is full, or the application's logger is broken. The next alert tries again.
        return LoopIo.FOREVER;
      }
    }

    /** Unlike a park, a sleep is not ended by an alert. */
    private void rest() {
      try {
        TimeUnit.NANOSECONDS.sleep(TICK_NANOS);
      } catch (InterruptedException ignored) {
        // The next look only comes sooner.
      }
    }
  }
}
