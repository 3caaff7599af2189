package io.lazyloop.internal.io;

import static io.lazyloop.internal.io.JdkIo.JDK;
import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.loop.Carrier;

/**
 * The memory through which one carrier calls the kernel. The mounted green thread borrows it in a
 * try-with-resources statement, and is pinned for that long. If it could unmount, the carrier's
 * next thread would use the same memory, and one connection could send another's bytes. Care alone
 * cannot prevent that: from JDK 26 even a wait for another thread's class initialiser unmounts.
 */
public final class CarrierBuffers implements Carrier.Attachment, AutoCloseable {
  /** The most that the JDK moves in one call on a socket's stream. */
  public static final int BUFFER_BYTES = 128 * 1024;

  public final Syscalls syscalls = new Syscalls(BUFFER_BYTES);
  public final long buffer = syscalls.buffer();
  public final RandomBytes random = new RandomBytes();

  /**
   * How many file reads in a row are still to be probed. Below zero it counts those that were not.
   */
  public int probesDue;

  /** When a file read is next probed, if none is due earlier. */
  public long nextProbeNanos = System.nanoTime();

  private CarrierBuffers() {}

  /** The caller must be on a carrier, and should not wait before it closes the result. */
  public static CarrierBuffers borrow() {
    JDK.pin();
    try {
      return ofCurrent();
    } catch (RuntimeException | Error failed) {
      JDK.unpin();
      throw failed;
    }
  }

  /** Ends the loan. The memory stays with the carrier. */
  @Override
  public void close() {
    JDK.unpin();
  }

  private static CarrierBuffers ofCurrent() {
    Carrier carrier = requireNonNull(Carrier.current());
    if (carrier.attachment() instanceof CarrierBuffers buffers) {
      return buffers;
    }
    CarrierBuffers buffers = new CarrierBuffers();
    carrier.attach(buffers);
    return buffers;
  }

  @Override
  public void release() {
    syscalls.close();
  }
}
