package io.lazyloop.internal.io.file;

import static io.lazyloop.internal.io.JdkIo.JDK;

import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.loop.Carrier;
import java.io.FileDescriptor;

/**
 * The JDK's hint that the next call will block, at which its own scheduler adds a carrier. It comes
 * for syncs, locks, direct and synchronous files, process pipes and standard streams. It does not
 * bring relief by itself, because every {@code println} gives it, and a direct read may unmount.
 */
public final class BlockingHint {
  private static final int LAST_STANDARD_STREAM = 2;

  /** A pipe that polls as writable takes this much at once. */
  private static final int PIPE_BUF = 4096;

  private BlockingHint() {}

  public static void begin() {
    set(true);
  }

  public static void end() {
    set(false);
  }

  private static void set(boolean hinted) {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier != null) {
      carrier.expectsToBlock = hinted;
    }
  }

  /** Returns whether the JDK marked a green thread's call as blocking, and clears the mark. */
  static boolean take() {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier == null || !carrier.expectsToBlock) {
      return false;
    }
    carrier.expectsToBlock = false;
    return true;
  }

  /** Precedes a call that is always made in place, and asks for relief if it has the hint. */
  public static void inPlace() {
    if (take()) {
      relieveNow();
    }
  }

  /** Precedes a stream's write, which has the hint if it goes to a process or a standard stream. */
  public static void beforeStreamWrite(FileDescriptor fd, int length) {
    if (take() && JDK.number(fd) > LAST_STANDARD_STREAM) {
      if (length > PIPE_BUF) {
        relieveNow();
      } else {
        relieveUnlessReady(fd, true);
      }
    }
  }

  /**
   * Precedes a call on a pipe or a device. A slice that has asked for relief need not look again.
   */
  static void relieveUnlessReady(FileDescriptor fd, boolean writing) {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier != null && !carrier.saysItBlocks() && wouldBlock(fd, writing)) {
      relieveNow();
    }
  }

  /** Only the Linux backends can ask, so the others say yes. */
  private static boolean wouldBlock(FileDescriptor fd, boolean writing) {
    if (!Io.backend().isLinux()) {
      return true;
    }
    try (CarrierBuffers buffers = CarrierBuffers.borrow()) {
      return buffers.syscalls.wouldBlock(JDK.number(fd), writing);
    }
  }

  /** Has a spare carrier take over the calling green thread's loop, before a call in place. */
  public static void relieveNow() {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier != null) {
      carrier.willBlock();
    }
  }
}
