package io.lazyloop.internal.io;

import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.loop.Carrier;

/**
 * A carrier's means of calling the kernel. A green thread may use it only until it next unmounts.
 */
final class Scratch implements Carrier.Attachment {
  /** The most that the JDK moves in one call on a socket's stream. */
  static final int BUFFER_BYTES = 128 * 1024;

  final Syscalls syscalls = new Syscalls(BUFFER_BYTES);
  final long buffer = syscalls.buffer();
  final HitStreak hits = new HitStreak();
  final RandomBytes random = new RandomBytes();

  private Scratch() {}

  /** The caller must be on a carrier. */
  static Scratch ofCurrent() {
    Carrier carrier = requireNonNull(Carrier.current());
    if (carrier.attachment() instanceof Scratch scratch) {
      return scratch;
    }
    Scratch scratch = new Scratch();
    carrier.attach(scratch);
    return scratch;
  }

  @Override
  public void release() {
    syscalls.close();
  }
}
