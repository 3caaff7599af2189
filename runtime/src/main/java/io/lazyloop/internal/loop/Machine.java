package io.lazyloop.internal.loop;

import io.lazyloop.internal.sync.Parker;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the scheduler needs from the JVM and the kernel. The tests' simulator supplies
 * its own, and so steps hundreds of loops on one thread.
 */
public interface Machine extends NanoClock {
  /** What a carrier is doing just now. */
  enum Activity {
    /** It runs, or waits for a CPU. */
    RUNNING,
    /** It waits inside this process, as for the collector or a lock. */
    WAITING,
    /** It waits in the kernel for something outside this process. */
    BLOCKED,
    /** Its CPU clock stands still, and nothing says why. */
    UNKNOWN
  }

  /** The carrier under the caller, or null on a thread that is not lazyloop's. */
  @Nullable Carrier currentCarrier();

  /**
   * Starts a carrier's platform thread.
   *
   * @throws OutOfMemoryError if there is no memory or no thread to be had
   */
  void startCarrier(Carrier carrier, Runnable body);

  void startWatchdog(Runnable body);

  /** The calling thread's own, for a caller that is not a carrier. */
  Submitter currentSubmitter();

  /** Whether the caller is a green thread, and not the bare carrier under one. */
  boolean isThreadMounted();

  /** Whether the virtual thread that this task of the JDK's runs has ended. */
  boolean hasEnded(Runnable task);

  Parker newParker();

  /** Puts the platform thread under the caller to sleep. */
  void pause(long nanos);

  /** A carrier's CPU time, or a negative number if it is not known. For it and the watchdog. */
  long cpuNanos(Carrier carrier);

  /** For the watchdog. */
  Activity activity(Carrier carrier);

  /** Raises a carrier's nice value to so much above the usual, if allowed. For the watchdog. */
  void lowerPriority(Carrier carrier, int niceness);

  /** Whether a process that the calling carrier forked is still there. */
  boolean hasChildProcess();
}
