package io.lazyloop.internal.io.file;

import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.IoUring;
import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.io.Backend;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.io.Offload;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Completion;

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

  /** Written by the thread that makes the call, before it is done. EAGAIN if none did. */
  private int result = -LinuxAbi.EAGAIN;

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
    int result = Completion.isPinned() ? -LinuxAbi.EAGAIN : op.callElsewhere();
    if (result != -LinuxAbi.EAGAIN) {
      return result;
    }
    requireNonNull(Carrier.current()).willBlock();
    return op.call(CarrierBuffers.ofCurrent().syscalls);
  }

  private int callElsewhere() {
    reserveStack();
    Carrier carrier = requireNonNull(Carrier.current());
    prepare(carrier);
    if (suitsRing() && offerToRing(carrier)) {
      await();
      return result;
    }
    var _ = Offload.call(Offload.Pool.FILES, this::callOnWorker);
    return result;
  }

  private boolean offerToRing(Carrier carrier) {
    try {
      return FileRing.offer(this, carrier.loop());
    } catch (NoClassDefFoundError heapWasFull) {
      return false;
    }
  }

  /**
   * io_uring does not keep a file's own position, and takes a file's buffered writes one by one.
   */
  private boolean suitsRing() {
    return Io.backend() == Backend.IO_URING
        && position != Syscalls.CURRENT_POSITION
        && (kind != Kind.WRITE || CarrierBuffers.ofCurrent().syscalls.isDirect(fd));
  }

  void prepareIn(IoUring ring, int tag) {
    // A switch would load a class of its own, on a thread that must outlive a full heap.
    if (kind == Kind.READ) {
      ring.read(fd, address, length, position, tag);
    } else if (kind == Kind.WRITE) {
      ring.write(fd, address, length, position, tag);
    } else {
      ring.sync(fd, kind == Kind.SYNC, tag);
    }
  }

  /** EAGAIN sends the call back to its own thread. */
  void finish(int outcome) {
    result = outcome;
    complete();
  }

  /** Allocates nothing after the call: a write that seemed to have failed would be made again. */
  private FileOp callOnWorker() {
    try (Syscalls syscalls = new Syscalls()) {
      result = call(syscalls);
    }
    return this;
  }

  private int call(Syscalls syscalls) {
    int outcome;
    do {
      if (kind == Kind.READ) {
        outcome = syscalls.read(fd, address, length, position);
      } else if (kind == Kind.WRITE) {
        outcome = syscalls.write(fd, address, length, position);
      } else {
        outcome = syscalls.sync(fd, kind == Kind.SYNC);
      }
    } while (outcome == -LinuxAbi.EINTR);
    return outcome;
  }
}
