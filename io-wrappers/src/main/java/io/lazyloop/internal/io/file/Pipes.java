package io.lazyloop.internal.io.file;

import static io.lazyloop.bridge.Syscalls.CURRENT_POSITION;
import static io.lazyloop.internal.io.HookResult.PASS;
import static io.lazyloop.internal.io.JdkIo.JDK;
import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.Libc;
import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.bridge.Poller;
import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.HookResult;
import io.lazyloop.internal.io.poll.Descriptor;
import io.lazyloop.internal.io.poll.Waits;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Completion;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Pipes, FIFOs and terminals that are open as files. They stay in blocking mode, which other
 * processes share, so a thread waits on the loop until its call will not block.
 *
 * <p>It waits on a duplicate. That keeps the file open as a blocked call does on stock, where
 * neither a close nor an interrupt ends one, and keeps it clear of the number's next user.
 */
final class Pipes {
  /** A pipe that polls as writable takes this much at once. */
  private static final int PIPE_BUF = 4096;

  private Pipes() {}

  static int read(int fd, @Nullable Object base, long offset, int length) throws IOException {
    int own = CarrierBuffers.ofCurrent().syscalls.wouldBlock(fd, false) ? duplicate(fd) : -1;
    if (own < 0) {
      return PASS;
    }
    try {
      int count;
      do {
        awaitReady(own, false);
        CarrierBuffers scratch = CarrierBuffers.ofCurrent();
        count =
            base == null
                ? scratch.syscalls.read(own, offset, length, CURRENT_POSITION)
                : scratch.syscalls.read(
                    own,
                    scratch.buffer,
                    Math.min(length, CarrierBuffers.BUFFER_BYTES),
                    CURRENT_POSITION);
        if (count > 0 && base != null) {
          JDK.copyOut(scratch.buffer, base, offset, count);
        }
      } while (count == -LinuxAbi.EINTR);
      return count == 0 ? HookResult.END_OF_STREAM : checked(count);
    } finally {
      Syscalls.closeDescriptor(own);
    }
  }

  /** Writes all, and returns true; or returns false if the JDK can do it without blocking. */
  static boolean write(int fd, byte[] array, int offset, int length) throws IOException {
    int own =
        length > PIPE_BUF || CarrierBuffers.ofCurrent().syscalls.wouldBlock(fd, true)
            ? duplicate(fd)
            : -1;
    if (own < 0) {
      return false;
    }
    try {
      for (int written = 0; written < length; ) {
        Carrier.spendBudget();
        awaitReady(own, true);
        CarrierBuffers scratch = CarrierBuffers.ofCurrent();
        int chunk = Math.min(length - written, PIPE_BUF);
        JDK.copyIn(array, JDK.arrayOffset(offset + written), scratch.buffer, chunk);
        int count = scratch.syscalls.write(own, scratch.buffer, chunk, CURRENT_POSITION);
        written += count == -LinuxAbi.EINTR ? 0 : checked(count);
      }
      return true;
    } finally {
      Syscalls.closeDescriptor(own);
    }
  }

  private static int duplicate(int fd) {
    Completion.reserveStack();
    // The probe unmounts, and meanwhile the number may be closed and used again.
    int own = CarrierBuffers.ofCurrent().syscalls.duplicate(fd);
    if (own >= 0 && Completion.isPinned()) {
      Syscalls.closeDescriptor(own);
      return -1;
    }
    return own;
  }

  /**
   * Another reader may still get there first. Then the call blocks in place, and relief covers it.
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

  static int checked(int result) throws IOException {
    if (result < 0) {
      throw new IOException(Libc.describe(-result));
    }
    return result;
  }
}
