package io.lazyloop.agent.threads;

import static io.lazyloop.internal.io.HookResult.PASS;
import static io.lazyloop.internal.io.HookResult.PASS_LONG;

import io.lazyloop.agent.jdk.IoInternals;
import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.agent.jdk.ThreadInternals;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.GatheringByteChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The handlers that keep a converted thread's calls on sockets and pipes as they are on the
 * platform, where the JDK treats a virtual thread differently.
 *
 * <p>The JDK leaves a descriptor non-blocking once a virtual thread has used it. So the handlers
 * for writes also serve platform threads, on a channel where that has happened. They call the
 * hooked method again while they hold the channel's write lock, and so know their own calls.
 */
public final class TwinIo {
  /** The JDK copies all that it is given of a heap buffer, however little the kernel takes. */
  private static final int HEAP_BYTES_PER_WRITE = 128 * 1024;

  private TwinIo() {}

  /** A wait of a socket, which an interrupt neither ends nor closes. */
  public static boolean poll(int fd, int event, long nanos, BooleanSupplier isOpen)
      throws IOException {
    Twin twin = Twin.current();
    if (twin == null || !twin.setInterruptAside()) {
      return false;
    }
    try {
      IoInternals.poll(fd, event, nanos, isOpen);
    } finally {
      twin.restoreInterrupt();
    }
    return true;
  }

  public static boolean pollDatagrams(
      int fd, int event, long nanos, BooleanSupplier isOpen, boolean isChannel) throws IOException {
    return !isChannel && poll(fd, event, nanos, isOpen);
  }

  /** The JDK's own poller would wait with {@code LockSupport}, and so with the program's permit. */
  public static boolean parkInPoller(long nanos) {
    Twin twin = Twin.current();
    if (twin != null) {
      twin.parkForIo(nanos);
    }
    return twin != null;
  }

  public static boolean parkInPollerUntimed() {
    return parkInPoller(0);
  }

  /** The JDK would end that wait with {@code LockSupport} too, and leave the program a permit. */
  public static boolean unparkFromPoller(Thread thread) {
    boolean isTwin = Twin.ofVirtual(thread) != null;
    if (isTwin) {
      ThreadInternals.unpark(thread);
    }
    return isTwin;
  }

  /** Answers false where the JDK asks whether to give up for an interrupt. */
  public static int givesUp() {
    return Twin.current() != null ? 0 : PASS;
  }

  /** A blocking write returns only when it has written everything. */
  public static int write(SelectableChannel channel, ByteBuffer source) throws IOException {
    ReentrantLock lock = lockIfWriteMayStopShort(channel);
    if (lock == null) {
      return PASS;
    }
    int written = 0;
    try {
      do {
        written += writeSome((WritableByteChannel) channel, source);
      } while (source.hasRemaining());
    } catch (IOException failure) {
      throwUnlessPartial(failure, written);
    } finally {
      lock.unlock();
    }
    return written;
  }

  public static long gather(SelectableChannel channel, ByteBuffer[] sources, int offset, int length)
      throws IOException {
    Objects.checkFromIndexSize(offset, length, sources.length);
    ReentrantLock lock = lockIfWriteMayStopShort(channel);
    if (lock == null) {
      return PASS_LONG;
    }
    long written = 0;
    try {
      int first = offset;
      int end = offset + length;
      do {
        written += gatherSome((GatheringByteChannel) channel, sources, first, end);
        while (first < end && !sources[first].hasRemaining()) {
          first++;
        }
      } while (first < end);
    } catch (IOException failure) {
      throwUnlessPartial(failure, written);
    } finally {
      lock.unlock();
    }
    return written;
  }

  private static int writeSome(WritableByteChannel channel, ByteBuffer source) throws IOException {
    if (source.isDirect() || source.remaining() <= HEAP_BYTES_PER_WRITE) {
      return channel.write(source);
    }
    ByteBuffer part = source.slice(source.position(), HEAP_BYTES_PER_WRITE);
    try {
      return channel.write(part);
    } finally {
      source.position(source.position() + part.position());
    }
  }

  private static long gatherSome(
      GatheringByteChannel channel, ByteBuffer[] sources, int first, int end) throws IOException {
    int last = first;
    for (long heapBytes = 0; last < end; last++) {
      heapBytes += sources[last].isDirect() ? 0 : sources[last].remaining();
      if (heapBytes > HEAP_BYTES_PER_WRITE) {
        break;
      }
    }
    return last == first && first < end
        ? writeSome(channel, sources[first])
        : channel.write(sources, first, last - first);
  }

  static @Nullable ReentrantLock lockIfWriteMayStopShort(SelectableChannel channel) {
    Thread thread = Thread.currentThread();
    if (!Twin.isInUse()
        || !channel.isBlocking()
        || !(ThreadAccess.isVirtual(thread)
            ? Twin.ofVirtual(thread) != null
            : IoInternals.Channels.isForcedNonBlocking(channel))) {
      return null;
    }
    ReentrantLock lock = IoInternals.Channels.writeLock(channel);
    if (lock == null || lock.isHeldByCurrentThread()) {
      return null;
    }
    lock.lock();
    if (!channel.isBlocking()) {
      lock.unlock(); // Another thread has changed the mode, which takes this lock too.
      return null;
    }
    return lock;
  }

  /**
   * A call that a close cuts short reports the bytes that went. The kernel would do that for its
   * own errors too, and keep them for the next call, but it tells each of those only once.
   */
  static void throwUnlessPartial(IOException failure, long written) throws IOException {
    if (written == 0
        || !(failure instanceof ClosedChannelException)
        || failure instanceof ClosedByInterruptException) {
      throw failure;
    }
  }

  /** Only a blocking descriptor can wait for room in a Unix socket's backlog. */
  public static int connect(SocketChannel channel, @Nullable SocketAddress remote)
      throws IOException {
    if (remote instanceof UnixDomainSocketAddress
        && channel.isBlocking()
        && Twin.current() != null) {
      return BlockingCall.onPlatformThread(() -> channel.connect(remote)) ? 1 : 0;
    }
    return PASS;
  }
}
