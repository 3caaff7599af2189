package io.lazyloop.internal.io.file;

import static io.lazyloop.bridge.Syscalls.CURRENT_POSITION;
import static io.lazyloop.internal.io.CarrierBuffers.BUFFER_BYTES;
import static io.lazyloop.internal.io.HookResult.PASS;
import static io.lazyloop.internal.io.JdkIo.JDK;
import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.bridge.Poller;
import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.HookResult;
import io.lazyloop.internal.io.poll.Descriptor;
import io.lazyloop.internal.io.poll.Waits;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Completion;
import java.io.FileDescriptor;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Pipes, FIFOs and terminals that are open as files. They stay in blocking mode, which other
 * processes share, so a thread waits on the loop until its call will not block.
 *
 * <p>The thread waits on a duplicate of the descriptor. On stock a blocked call keeps its file
 * open, and neither a close nor an interrupt ends it. The duplicate does the same, and is not
 * affected if the original's number is used again.
 */
public final class Pipes {
  /** A pipe that polls as writable takes this much at once. */
  private static final int PIPE_BUF = 4096;

  /** What a pipe holds by default. To offer it more would copy the rest in vain. */
  private static final int PIPE_BYTES = 64 << 10;

  /**
   * The inodes of the FIFOs and devices that this process has locked, added by whoever locks one.
   * To close a duplicate of one would release the lock.
   */
  private static final Set<Long> LOCKED = ConcurrentHashMap.newKeySet();

  private Pipes() {}

  /** Precedes each {@code FileChannel.lock} and {@code tryLock}, on any thread. */
  public static void noteLock(FileDescriptor fd) {
    try (Syscalls syscalls = new Syscalls()) {
      int type = syscalls.stat(JDK.number(fd));
      if (type > 0 && !Syscalls.isOnDisk(type)) {
        LOCKED.add(syscalls.statInode());
      }
    }
    BlockingHint.inPlace(fd);
  }

  /** Returns PASS if the read would not block, or if the thread cannot wait for it on the loop. */
  static int read(FileDescriptor fd, byte @Nullable [] array, long offset, int length)
      throws IOException {
    Syscalls syscalls = CarrierBuffers.ofCurrent().syscalls;
    int number = JDK.number(fd);
    if (number < 0 || !syscalls.wouldBlock(number, false)) {
      return PASS;
    }
    // A channel's read holds a native buffer of its whole length while it waits.
    long share =
        syscalls.isTimedTerminal(number) || isLocked(number)
            ? WaitBudget.REFUSED
            : WaitBudget.take(array == null ? length : 0);
    int own = -1;
    try {
      own = share == WaitBudget.REFUSED ? -1 : duplicate(fd);
      if (own < 0) {
        BlockingHint.relieveNow();
        return PASS;
      }
      int count = readWhenReady(own, array, offset, length);
      return count == 0 ? HookResult.END_OF_STREAM : FileWrites.checked(count);
    } finally {
      if (share > 0) {
        WaitBudget.giveBack(share);
      }
      // If the file was locked during the wait, the duplicate stays open. That happens only once.
      if (own >= 0 && !isLocked(own)) {
        Syscalls.closeDescriptor(own);
      }
    }
  }

  private static int readWhenReady(int own, byte @Nullable [] array, long offset, int length) {
    int count;
    do {
      awaitReady(own, false);
      CarrierBuffers buffers = CarrierBuffers.ofCurrent();
      count =
          array == null
              ? buffers.syscalls.read(own, offset, length, CURRENT_POSITION)
              : buffers.syscalls.read(
                  own, buffers.buffer, Math.min(length, BUFFER_BYTES), CURRENT_POSITION);
      if (count > 0 && array != null) {
        JDK.copyOut(buffers.buffer, array, offset, count);
      }
    } while (count == -LinuxAbi.EINTR);
    return count;
  }

  private static boolean isLocked(int fd) {
    Syscalls syscalls = CarrierBuffers.ofCurrent().syscalls;
    return !LOCKED.isEmpty() && syscalls.stat(fd) > 0 && LOCKED.contains(syscalls.statInode());
  }

  /** A {@code FileOutputStream}'s write of one byte. */
  public static boolean writeByte(FileDescriptor fd, int value) throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    return carrier != null && carrier.expectsToBlock && write(fd, new byte[] {(byte) value}, 0, 1);
  }

  /**
   * A {@code FileOutputStream}'s write, whose arguments nobody has checked yet. It has the {@link
   * BlockingHint} if it goes to a child process. Writes everything and returns true, or nothing.
   */
  public static boolean write(FileDescriptor fd, byte @Nullable [] array, int offset, int length)
      throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier == null
        || !BlockingHint.take(carrier, fd)
        || !FileReads.holds(array, offset, length)) {
      return false;
    }
    int number = JDK.number(fd);
    long start = JDK.arrayOffset(offset);
    int count =
        FileKind.of(fd) == FileKind.OPAQUE
            ? -LinuxAbi.EOPNOTSUPP
            : writePart(number, array, start, length, false);
    if (count >= 0 || count == -LinuxAbi.EAGAIN) {
      int written = Math.max(count, 0);
      writeRest(fd, array, start + written, length - written);
      return true;
    }
    if (count == -LinuxAbi.EOPNOTSUPP) {
      // Before Linux 6.4 only a write of PIPE_BUF is sure not to block, and those cost too much.
      FileKind.OPAQUE.remember(fd);
      if (length > PIPE_BUF || CarrierBuffers.ofCurrent().syscalls.wouldBlock(number, true)) {
        BlockingHint.relieveNow();
      }
    }
    return false;
  }

  private static void writeRest(FileDescriptor fd, byte @Nullable [] array, long start, int length)
      throws IOException {
    int own = -1;
    try {
      boolean inPlace = false;
      for (int written = 0; written < length; ) {
        int number = own >= 0 ? own : JDK.number(fd);
        if (number < 0) {
          throw new IOException("Stream Closed");
        }
        if (own >= 0) {
          awaitReady(own, true);
        } else if (!inPlace && CarrierBuffers.ofCurrent().syscalls.wouldBlock(number, true)) {
          own = duplicate(fd);
          inPlace = own < 0;
          continue;
        }
        if (inPlace) {
          BlockingHint.relieveNow();
        }
        int count = writePart(number, array, start + written, length - written, inPlace);
        if (count != -LinuxAbi.EAGAIN && count != -LinuxAbi.EINTR) {
          written += FileWrites.checked(count);
        }
      }
    } finally {
      if (own >= 0) {
        Syscalls.closeDescriptor(own);
      }
    }
  }

  private static int writePart(
      int fd, byte @Nullable [] array, long start, int length, boolean mayBlock) {
    CarrierBuffers buffers = CarrierBuffers.ofCurrent();
    int part = Math.min(length, PIPE_BYTES);
    JDK.copyIn(array, start, buffers.buffer, part);
    return mayBlock
        ? buffers.syscalls.write(fd, buffers.buffer, part, CURRENT_POSITION)
        : buffers.syscalls.writeWithoutWaiting(fd, buffers.buffer, part);
  }

  /** Returns a negative number if the file is closed, none can be made, or the thread is pinned. */
  private static int duplicate(FileDescriptor fd) {
    Completion.reserveStack();
    int own;
    // A close takes this monitor too, so the number is not yet another file's.
    synchronized (fd) {
      own = CarrierBuffers.ofCurrent().syscalls.duplicate(JDK.number(fd));
    }
    if (own >= 0 && Completion.isPinned()) {
      Syscalls.closeDescriptor(own);
      return -1;
    }
    return own;
  }

  /**
   * Waits until the call would not block. If another reader then takes the data first, the call
   * blocks in place, and relief covers it.
   */
  private static void awaitReady(int own, boolean writing) {
    while (CarrierBuffers.ofCurrent().syscalls.wouldBlock(own, writing)) {
      Carrier carrier = requireNonNull(Carrier.current());
      Completion ready = new Completion();
      ready.prepare(carrier);
      Descriptor descriptor = Waits.DESCRIPTORS.open(own);
      try {
        descriptor.awaitedReadiness = writing ? Poller.WRITABLE : Poller.READABLE;
        descriptor.onReady = ready;
        if (descriptor.register(carrier, carrier.loop()) != 0) {
          return;
        }
        ready.await();
      } finally {
        descriptor.close(true);
      }
    }
  }
}
