package io.lazyloop.internal.io.socket;

import static io.lazyloop.internal.io.HookResult.PASS;
import static io.lazyloop.internal.io.JdkIo.JDK;

import io.lazyloop.bridge.Libc;
import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.HookResult;
import io.lazyloop.internal.io.poll.Descriptor;
import io.lazyloop.internal.io.poll.Waits;
import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.loop.Carrier;
import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.ref.Reference;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a blocking read on a TCP socket, inside the JDK's own loop and under its locks.
 *
 * <p>After a short read, new data comes with an edge. So where tries keep finding nothing, this
 * waits first, which saves the read that would say EAGAIN. It must not always wait: a database on
 * the same host has often answered before the next poll. However the wait ends, the attempt does
 * ask the kernel: a timeout or an interrupt never hides data that stock would have returned.
 */
public final class Receives {
  private Receives() {}

  /** A read into an array, which the JDK has checked. */
  public static int intoArray(FileDescriptor fd, byte[] array, int offset, int length, long nanos)
      throws IOException {
    return receive(fd, array, JDK.arrayOffset(offset), length, nanos);
  }

  /** The same through a channel's adaptor. */
  public static int intoArrayOfChannel(
      FileDescriptor fd, byte[] array, int offset, int length, long nanos, Object family)
      throws IOException {
    return family == StandardProtocolFamily.UNIX
        ? PASS
        : intoArray(fd, array, offset, length, nanos);
  }

  /** A channel's read. A non-blocking one stays the JDK's, as another selector may know more. */
  public static int intoBuffer(
      FileDescriptor fd, ByteBuffer buffer, SelectableChannel channel, Object family)
      throws IOException {
    int position = buffer.position();
    int length = buffer.limit() - position;
    // On a Unix socket a read may stop short at a message that carries descriptors.
    if (!channel.isBlocking()
        || family == StandardProtocolFamily.UNIX
        || length <= 0
        || buffer.isReadOnly()
        || JDK.hasArena(buffer)) {
      return PASS;
    }
    try {
      int count =
          receive(fd, JDK.bufferBase(buffer), JDK.bufferOffset(buffer) + position, length, 0);
      if (count > 0) {
        buffer.position(position + count);
      }
      return count;
    } finally {
      Reference.reachabilityFence(buffer);
    }
  }

  @NotInlined
  private static int receive(
      FileDescriptor fd, @Nullable Object base, long offset, int length, long nanos)
      throws IOException {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier == null || length > CarrierBuffers.BUFFER_BYTES) {
      return PASS;
    }
    Descriptor descriptor = Waits.DESCRIPTORS.open(JDK.number(fd));
    boolean usedPermit = false;
    boolean unreported =
        descriptor.drained && !descriptor.exceptional && !descriptor.reading.hasEdge();
    boolean tries = unreported && descriptor.takeTry();
    if (unreported && !tries && beginWait(descriptor, carrier)) {
      try {
        Jdk.parkForIo(nanos);
        usedPermit = descriptor.reading.isUndisturbed();
      } finally {
        descriptor.reading.leave();
      }
    }
    int result = askKernel(descriptor, base, offset, length);
    descriptor.drained = result > 0 && result < length;
    if (tries && result > 0) {
      descriptor.tryFoundData();
    }
    if (usedPermit && result != -LinuxAbi.EAGAIN) {
      // Stock would not have parked with data there, so an unpark that ended the wait is still
      // owed.
      Jdk.unparkFromIo(Thread.currentThread());
    }
    return result > 0 ? result : status(result);
  }

  private static boolean beginWait(Descriptor descriptor, Carrier carrier) {
    return carrier.servesLoop()
        && !JDK.isInterrupted()
        && descriptor.register(carrier, carrier.loop()) == 0
        && descriptor.reading.enter(Thread.currentThread());
  }

  @NotInlined
  private static int askKernel(
      Descriptor descriptor, @Nullable Object base, long offset, int length) {
    descriptor.drained = false;
    descriptor.reading.forgetEdge();
    try (CarrierBuffers buffers = CarrierBuffers.borrow()) {
      int result =
          buffers.syscalls.receive(descriptor.fd, base == null ? offset : buffers.buffer, length);
      if (result > 0 && base != null) {
        JDK.copyOut(buffers.buffer, base, offset, result);
      }
      return result;
    }
  }

  private static int status(int result) throws IOException {
    return switch (-result) {
      case 0 -> HookResult.END_OF_STREAM;
      case LinuxAbi.EAGAIN -> HookResult.UNAVAILABLE;
      case LinuxAbi.ECONNRESET, LinuxAbi.EPIPE -> throw JDK.connectionReset();
      default -> throw new IOException(Libc.describe(-result));
    };
  }
}
