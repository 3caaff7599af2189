package io.lazyloop.internal.io.file;

import static io.lazyloop.internal.io.JdkIo.JDK;
import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.loop.Carrier;
import java.io.FileDescriptor;

/**
 * The JDK's hint that the next call will block, at which its own scheduler adds a carrier. It comes
 * for direct and synchronous files, process pipes and standard streams. It does not bring relief by
 * itself, because every {@code println} gives it.
 */
public final class BlockingHint {
  private static final int LAST_STANDARD_STREAM = 2;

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

  /**
   * Returns whether the JDK marked this call as blocking, and clears the mark. Standard streams
   * never count.
   */
  static boolean take(Carrier carrier, FileDescriptor fd) {
    boolean hinted = carrier.expectsToBlock;
    carrier.expectsToBlock = false;
    return hinted && JDK.number(fd) > LAST_STANDARD_STREAM;
  }

  /** Precedes a call that is always made in place, and asks for relief if it will block. */
  public static void inPlace(FileDescriptor fd) {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier != null && take(carrier, fd)) {
      carrier.willBlock();
    }
  }

  /** Has a spare carrier take over the calling green thread's loop, before a call in place. */
  static void relieveNow() {
    requireNonNull(Carrier.current()).willBlock();
  }
}
