package io.lazyloop.internal.io.socket;

import static io.lazyloop.internal.io.HookResult.PASS;
import static io.lazyloop.internal.io.JdkIo.JDK;

import io.lazyloop.bridge.Libc;
import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.HookResult;
import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.loop.Carrier;
import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a blocking write on a stream socket, inside the JDK's own loop and under its
 * locks.
 */
public final class Sends {
  private Sends() {}

  /** A write from an array, which the JDK has checked. */
  public static int fromArray(FileDescriptor fd, byte[] array, int offset, int length)
      throws IOException {
    return send(fd, array, JDK.arrayOffset(offset), length);
  }

  /**
   * A channel's write. A non-blocking one stays the JDK's: its caller runs an event loop of its
   * own.
   */
  public static int fromBuffer(FileDescriptor fd, ByteBuffer buffer, SelectableChannel channel)
      throws IOException {
    int position = buffer.position();
    int length = buffer.limit() - position;
    if (!channel.isBlocking() || length <= 0 || JDK.hasArena(buffer)) {
      return PASS;
    }
    try {
      int count = send(fd, JDK.bufferBase(buffer), JDK.bufferOffset(buffer) + position, length);
      if (count > 0) {
        buffer.position(position + count);
      }
      return count;
    } finally {
      Reference.reachabilityFence(buffer);
    }
  }

  @NotInlined
  private static int send(FileDescriptor fd, @Nullable Object base, long offset, int length)
      throws IOException {
    if (Carrier.ofGreenThread() == null || length > CarrierBuffers.BUFFER_BYTES) {
      return PASS;
    }
    int result;
    try (CarrierBuffers buffers = CarrierBuffers.borrow()) {
      if (base != null) {
        JDK.copyIn(base, offset, buffers.buffer, length);
      }
      result =
          buffers.syscalls.send(JDK.number(fd), base == null ? offset : buffers.buffer, length);
    }
    if (result >= 0) {
      return result;
    }
    if (result == -LinuxAbi.EAGAIN) {
      return HookResult.UNAVAILABLE;
    }
    throw new IOException(Libc.describe(-result));
  }
}
