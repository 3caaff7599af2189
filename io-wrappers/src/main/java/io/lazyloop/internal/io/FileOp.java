package io.lazyloop.internal.io;

import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.IoUring;
import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Completion;
import io.lazyloop.internal.loop.Jdk;
import java.util.concurrent.Future;

/**
 * One call on a file that is going to block, made by io_uring, else by the offload pool, else in
 * place. Its thread cannot leave before it has ended, whatever interrupts it, so the buffer and the
 * descriptor outlive the kernel's use of them.
 */
final class FileOp extends Completion {
  enum Kind {
    READ,
    WRITE,
    SYNC,
    SYNC_DATA
  }

  private final Kind kind;
  private final int fd;
  private final long address;
  private final int length;
  private final long position;

  /** Written by the ring's thread, before it is done. */
  private int result;

  FileOp(Kind kind, int fd, long address, int length, long position) {
    this.kind = kind;
    this.fd = fd;
    this.address = address;
    this.length = length;
    this.position = position;
  }

  /** Returns the count of bytes, or the negated {@code errno}. The caller must be on a carrier. */
  static int perform(Kind kind, int fd, long address, int length, long position) {
    FileOp op = new FileOp(kind, fd, address, length, position);
    int result = Jdk.isPinned() ? -LinuxAbi.EAGAIN : op.callElsewhere();
    if (result != -LinuxAbi.EAGAIN) {
      return result;
    }
    requireNonNull(Carrier.current()).willBlock();
    return op.call(Scratch.ofCurrent().syscalls);
  }

  private int callElsewhere() {
    Carrier carrier = requireNonNull(Carrier.current());
    prepare(carrier);
    if (suitsRing() && FileRing.offer(this, carrier.loop())) {
      await();
      return result;
    }
    Future<Integer> ended = Offload.call(Offload.FILES, this::callOnWorker);
    return ended != null && ended.state() == Future.State.SUCCESS
        ? ended.resultNow()
        : -LinuxAbi.EAGAIN;
  }

  /**
   * io_uring does not keep a file's own position, and takes a file's buffered writes one by one.
   */
  private boolean suitsRing() {
    return Io.backend() == Backend.IO_URING
        && position != Syscalls.CURRENT_POSITION
        && (kind != Kind.WRITE || Scratch.ofCurrent().syscalls.isDirect(fd));
  }

  void prepareIn(IoUring ring, int tag) {
    switch (kind) {
      case READ -> ring.read(fd, address, length, position, tag);
      case WRITE -> ring.write(fd, address, length, position, tag);
      case SYNC, SYNC_DATA -> ring.sync(fd, kind == Kind.SYNC, tag);
    }
  }

  /** EAGAIN sends the call back to its own thread. */
  void finish(int outcome) {
    result = outcome;
    complete();
  }

  private int callOnWorker() {
    try (Syscalls syscalls = new Syscalls()) {
      return call(syscalls);
    }
  }

  private int call(Syscalls syscalls) {
    int outcome;
    do {
      outcome =
          switch (kind) {
            case READ -> syscalls.read(fd, address, length, position);
            case WRITE -> syscalls.write(fd, address, length, position);
            case SYNC, SYNC_DATA -> syscalls.sync(fd, kind == Kind.SYNC);
          };
    } while (outcome == -LinuxAbi.EINTR);
    return outcome;
  }
}
