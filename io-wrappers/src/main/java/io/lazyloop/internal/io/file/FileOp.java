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
import java.io.FileDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * One call on a file that is going to block, made by io_uring or else by the offload pool. Its
 * thread cannot leave before the call has ended, whatever interrupts it, so the buffer outlives the
 * kernel's use of it.
 */
final class FileOp extends Completion {
  enum Kind {
    READ,
    WRITE,
    SYNC,
    SYNC_DATA
  }

  /** The result of a call that nobody made. The JDK then makes it in place. */
  static final int NOT_MADE = -LinuxAbi.EAGAIN;

  private final Kind kind;
  private final int fd;

  /** The descriptor of a stream, which can be closed meanwhile. Null for a channel's. */
  private final @Nullable FileDescriptor stream;

  private final long address;
  private final int length;
  private final long position;

  /** Written by the thread that makes the call, before it is done. */
  private int result = NOT_MADE;

  FileOp(
      Kind kind, int fd, @Nullable FileDescriptor stream, long address, int length, long position) {
    this.kind = kind;
    this.fd = fd;
    this.stream = stream;
    this.address = address;
    this.length = length;
    this.position = position;
  }

  /**
   * Performs a channel's call that has the {@link BlockingHint}, if the budget lets the thread
   * wait. Otherwise it asks for relief, and returns {@link #NOT_MADE}.
   */
  static int performHinted(Kind kind, int fd, long address, int length, long position) {
    FileOp op = new FileOp(kind, fd, null, address, length, position);
    long share =
        WaitBudget.takeWithHeap(
            length, op.isDirect() ? WaitBudget.LEAST_DIRECT_BYTES : WaitBudget.LEAST_BYTES);
    int result = NOT_MADE;
    if (share != WaitBudget.REFUSED) {
      try {
        result = op.perform();
      } finally {
        WaitBudget.giveBack(share);
      }
    }
    if (result == NOT_MADE) {
      BlockingHint.relieveNow();
    }
    return result;
  }

  /**
   * Returns the count of bytes, the negated {@code errno}, or {@link #NOT_MADE}. The caller must be
   * a green thread with a share of the {@link WaitBudget}.
   */
  int perform() {
    if (isPinned()) {
      return NOT_MADE;
    }
    reserveStack();
    Carrier carrier = requireNonNull(Carrier.current());
    prepare(carrier);
    if (suitsRing() && offerToRing(carrier)) {
      await();
    } else {
      var _ = Offload.call(Offload.Pool.FILES, this::callOnWorker);
    }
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
   * io_uring does not keep a file's own position, and takes a file's buffered writes one by one. A
   * stream's number could be another file's by the time that the kernel takes the request.
   */
  private boolean suitsRing() {
    return Io.backend() == Backend.IO_URING
        && position != Syscalls.CURRENT_POSITION
        && stream == null
        && (kind != Kind.WRITE || isDirect());
  }

  /** For a hinted call: the JDK hints a read only on a direct file. */
  private boolean isDirect() {
    return kind == Kind.READ
        || (kind == Kind.WRITE && CarrierBuffers.ofCurrent().syscalls.isDirect(fd));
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

  /** Called by the ring with the outcome, which may be {@link #NOT_MADE}. */
  void finish(int outcome) {
    result = outcome;
    complete();
  }

  /** Must allocate nothing after the call, or an error could get a finished write made again. */
  private FileOp callOnWorker() {
    try (Syscalls syscalls = new Syscalls()) {
      result = call(syscalls);
    }
    return this;
  }

  private int call(Syscalls syscalls) {
    int outcome;
    do {
      if (stream != null && !stream.valid()) {
        return NOT_MADE; // the JDK's own code makes this test just before its call, too
      }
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
