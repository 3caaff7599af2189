package io.lazyloop.internal.loop;

import io.lazyloop.internal.sync.Parker;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the scheduler needs from the JVM and the kernel. The tests' simulator supplies
 * its own, and so steps hundreds of loops on one thread.
 */
public interface Machine extends NanoClock {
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

  Parker newParker();

  /** Spends a moment in a busy wait. */
  void spin();

  /** Puts the platform thread under the caller to sleep. */
  void pause(long nanos);

  /** A carrier's CPU time, or a negative number if it is not known. For it and the watchdog. */
  long cpuNanos(Carrier carrier);

  /** Whether a carrier seems to be running or waiting for a CPU. For the watchdog. */
  boolean wantsCpu(Carrier carrier);

  /** The calling carrier's CPU, or -1 where carriers must not be moved. */
  int currentCpu();

  /** Moves the calling carrier to any other CPU, and leaves it free to return. */
  void leaveCpu(int cpu);

  /**
   * The CPU time that this process has used or that the machine has had to spare, or a negative
   * number if it is not known. For the watchdog.
   */
  long availableCpuNanos();

  /**
   * Asks the kernel for a time slice of this length, or with 0 for its default. For the carrier
   * between its slices, and for the watchdog while it keeps a slice from ending.
   */
  void setTimeSlice(Carrier carrier, long nanos);

  void shortenWatchdogTimeSlice();

  /** Whether a process that the calling carrier forked is still there. */
  boolean hasChildProcess();

  long usedHeapBytes();

  long maxHeapBytes();

  /** A number that changes whenever the heap has been collected. For the watchdog. */
  long collections();

  void collectGarbage();
}
