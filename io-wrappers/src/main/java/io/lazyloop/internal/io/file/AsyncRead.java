package io.lazyloop.internal.io.file;

import static java.util.Objects.requireNonNull;

import io.lazyloop.OffloadPool;
import io.lazyloop.bridge.IoUring;
import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.io.Backend;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.io.OffloadedCall;
import io.lazyloop.internal.loop.Carrier;
import java.io.FileDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * One read at a position, which is going to wait for the device, made by io_uring or else by a
 * worker. Its thread cannot leave before the read has ended, whatever interrupts it, so the buffer
 * outlives the kernel's use of it.
 */
final class AsyncRead extends OffloadedCall {
  /** The result of a read that nobody made. */
  static final int NOT_MADE = -LinuxAbi.EAGAIN;

  private static final class Workers {
    static final OffloadPool POOL =
        OffloadPool.io("lazyloop-files").workers(64).queuePerWorker(256).build();
  }

  private final int fd;

  /** The descriptor of a stream, which can be closed meanwhile. Null for a channel's. */
  private final @Nullable FileDescriptor stream;

  private final long address;
  private final int length;
  private final long position;

  /** Written by the thread that makes the read, before it is done. */
  private int result = NOT_MADE;

  AsyncRead(int fd, @Nullable FileDescriptor stream, long address, int length, long position) {
    this.fd = fd;
    this.stream = stream;
    this.address = address;
    this.length = length;
    this.position = position;
  }

  /**
   * Whether another thread waits for the caller's loop. If none does, the two hand-overs gain
   * nothing, and they cost as much as a fast disk's read.
   */
  static boolean freesNeededCarrier() {
    Carrier carrier = requireNonNull(Carrier.current());
    return carrier.servesLoop() && carrier.loop().hasTask();
  }

  /**
   * Returns the count of bytes, or a negative number if the read failed or was not made. The caller
   * must be a green thread with a share of the {@link WaitBudget}.
   */
  int perform() {
    reserveStack();
    Carrier carrier = requireNonNull(Carrier.current());
    prepare(carrier);
    if (offerToRing(carrier)) {
      await();
    } else if (offerTo(() -> Workers.POOL)) {
      awaitWorker();
    }
    return result;
  }

  /**
   * A stream's number could be a socket's by the time that the kernel takes the request, and
   * io_uring would then consume that socket's bytes.
   */
  private boolean offerToRing(Carrier carrier) {
    try {
      return Io.backend() == Backend.IO_URING
          && stream == null
          && FileRing.offer(this, carrier.loop());
    } catch (NoClassDefFoundError heapWasFull) {
      return false;
    }
  }

  void prepareIn(IoUring ring, int tag) {
    ring.read(fd, address, length, position, tag);
  }

  /** Called by the ring with the outcome. */
  void finish(int outcome) {
    result = outcome;
    complete();
  }

  @Override
  protected void call() {
    try (Syscalls syscalls = new Syscalls()) {
      // The JDK's own code makes this test just before its call, too.
      if (stream == null || stream.valid()) {
        result = syscalls.read(fd, address, length, position);
      }
    }
  }
}
