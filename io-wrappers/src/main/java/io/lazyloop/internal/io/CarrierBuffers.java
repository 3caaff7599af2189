package io.lazyloop.internal.io;

import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.loop.Carrier;

/**
 * The memory through which one carrier calls the kernel. Only the mounted green thread uses it, and
 * must look it up again after anything that may unmount. Otherwise one connection could send
 * another's bytes.
 *
 * <p>So between the look-up and the last use, code may not wait, take a monitor, link a method
 * handle or a variable handle, or be the first to use a class: from JDK 26 a thread that waits for
 * another's class initialiser unmounts. The agent initialises and links all that these calls need
 * before any hook is live.
 */
public final class CarrierBuffers implements Carrier.Attachment {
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

  /** The caller must be on a carrier. */
  public static CarrierBuffers ofCurrent() {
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
