package io.lazyloop.internal.io.socket;

import static io.lazyloop.internal.io.HookResult.PASS;
import static io.lazyloop.internal.io.JdkIo.JDK;
import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.Libc;
import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.internal.io.Backend;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.HookResult;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.io.poll.Descriptor;
import io.lazyloop.internal.io.poll.PendingSend;
import io.lazyloop.internal.io.poll.Reactor;
import io.lazyloop.internal.io.poll.SendBatch;
import io.lazyloop.internal.io.poll.SocketBatch;
import io.lazyloop.internal.io.poll.Waits;
import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.loop.Budget;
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
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier == null || length > CarrierBuffers.BUFFER_BYTES) {
      Budget.beforeSend();
      return PASS;
    }
    int socket = JDK.number(fd);
    int result = -LinuxAbi.EAGAIN;
    if (Io.backend() == Backend.IO_URING) {
      Descriptor descriptor = Waits.DESCRIPTORS.open(socket);
      int writer = (int) Thread.currentThread().threadId();
      boolean shared = descriptor.lastWriter != writer && descriptor.lastWriter != 0;
      descriptor.lastWriter = writer;
      if (carrier.mayBatchSend(shared) && length <= SocketBatch.MAX_BYTES) {
        result = sendInBatch(carrier, descriptor, base, offset, length);
      }
    }
    if (result == -LinuxAbi.EAGAIN) {
      Budget.beforeSend();
      CarrierBuffers scratch = CarrierBuffers.ofCurrent();
      if (base != null) {
        JDK.copyIn(base, offset, scratch.buffer, length);
      }
      result = scratch.syscalls.send(socket, base == null ? offset : scratch.buffer, length);
    }
    if (result >= 0) {
      return result;
    }
    if (result == -LinuxAbi.EAGAIN) {
      return HookResult.UNAVAILABLE;
    }
    throw new IOException(Libc.describe(-result));
  }

  /** Returns EAGAIN if nothing was sent, for whatever reason. */
  @NotInlined
  private static int sendInBatch(
      Carrier carrier, Descriptor descriptor, @Nullable Object base, long offset, int length) {
    PendingSend send = descriptor.send == null ? new PendingSend() : descriptor.send;
    descriptor.send = null; // until the loop is known to be done with it
    if (!carrier.hold()) {
      return -LinuxAbi.EAGAIN;
    }
    boolean left;
    try {
      SendBatch batch = Reactor.of(carrier.loop()).sends;
      send.prepare(carrier);
      left =
          batch != null
              && carrier.loop().isBatching()
              && batch.add(send, descriptor.fd, base, offset, length);
    } finally {
      carrier.letGo();
    }
    if (!left) {
      return -LinuxAbi.EAGAIN;
    }
    carrier.touchedBatch();
    boolean withdrawn;
    try {
      send.tryAwait();
    } finally {
      // If it is pinned, or thrown out of the wait, the bytes must not go once it has let go of the
      // socket.
      withdrawn = !send.isDone() && send.withdraw();
    }
    if (withdrawn) {
      return -LinuxAbi.EAGAIN;
    }
    send.await();
    requireNonNull(Carrier.current()).touchedBatch();
    descriptor.send = send;
    return send.result;
  }
}
