package io.lazyloop.internal.io;

import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.loop.Carrier;

/**
 * A carrier's means of calling the kernel. A green thread may use it only until it next unmounts.
 */
public final class CarrierBuffers implements Carrier.Attachment {
  /** The most that the JDK moves in one call on a socket's stream. */
  public static final int BUFFER_BYTES = 128 * 1024;

  public final Syscalls syscalls = new Syscalls(BUFFER_BYTES);
  public final long buffer = syscalls.buffer();
  public final HitStreak hits = new HitStreak();
  public final RandomBytes random = new RandomBytes();

  private CarrierBuffers() {}

  /** The caller must be on a carrier. */
  public static CarrierBuffers ofCurrent() {
    Carrier carrier = requireNonNull(Carrier.current());
    if (carrier.attachment() instanceof CarrierBuffers scratch) {
      return scratch;
    }
    CarrierBuffers scratch = new CarrierBuffers();
    carrier.attach(scratch);
    return scratch;
  }

  @Override
  public void release() {
    syscalls.close();
  }
}
