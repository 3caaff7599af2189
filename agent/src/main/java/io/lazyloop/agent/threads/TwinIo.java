package io.lazyloop.agent.threads;

import static io.lazyloop.internal.io.HookResult.PASS;

import io.lazyloop.agent.jdk25.IoInternals;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.GatheringByteChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The handlers that keep a converted thread's blocking calls as they are on the platform, where the
 * JDK treats a virtual thread differently.
 *
 * <p>The JDK leaves a descriptor non-blocking once a virtual thread has used it. So the handlers
 * for writes also serve platform threads, on a channel where that has happened. They call the
 * hooked method again while they hold the channel's write lock, and so know their own calls.
 */
public final class TwinIo {
  private static final long PASS_LONG = Long.MIN_VALUE;

  /** What a transfer sends by an ordinary write, in order to wait as that does. */
  private static final int WAITING_CHUNK_BYTES = 4096;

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
        written += ((WritableByteChannel) channel).write(source);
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
        written += ((GatheringByteChannel) channel).write(sources, first, end - first);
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

  /** So does a transfer to a blocking socket. */
  public static long transferTo(
      FileChannel file, long position, long count, @Nullable WritableByteChannel target)
      throws IOException {
    ReentrantLock lock =
        target instanceof SocketChannel socket && count > 0 && socket.isConnected()
            ? lockIfWriteMayStopShort(socket)
            : null;
    if (lock == null || target == null) {
      return PASS_LONG;
    }
    long sent = 0;
    try {
      // This makes the descriptor non-blocking, or else the transfer would keep the carrier.
      target.write(ByteBuffer.allocate(0));
      long step;
      do {
        step = file.transferTo(position + sent, count - sent, target);
        step = step > 0 ? step : sendChunk(file, position + sent, count - sent, target);
        sent += step;
      } while (step > 0 && sent < count);
    } catch (IOException failure) {
      if (failure instanceof ClosedByInterruptException) {
        file.close();
      }
      throwUnlessPartial(failure, sent);
    } finally {
      lock.unlock();
    }
    return sent;
  }

  /** Returns 0 at the end of the file. */
  private static int sendChunk(
      FileChannel file, long position, long limit, WritableByteChannel target) throws IOException {
    ByteBuffer chunk = ByteBuffer.allocate((int) Math.min(limit, WAITING_CHUNK_BYTES));
    return file.read(chunk, position) > 0 ? target.write(chunk.flip()) : 0;
  }

  private static @Nullable ReentrantLock lockIfWriteMayStopShort(SelectableChannel channel) {
    Thread thread = Thread.currentThread();
    if (!channel.isBlocking()
        || !(thread.isVirtual()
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

  /** The kernel, too, reports the bytes that went, and leaves the failure to the next call. */
  private static void throwUnlessPartial(IOException failure, long written) throws IOException {
    if (written == 0 || failure instanceof ClosedByInterruptException) {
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

  /** Only a signal can end a wait for a file's lock, and the JDK sends none to a carrier. */
  public static @Nullable FileLock lock(FileChannel file, long position, long size, boolean shared)
      throws IOException {
    if (Twin.current() == null || Thread.currentThread().isInterrupted()) {
      return null;
    }
    FileLock free = file.tryLock(position, size, shared);
    return free != null
        ? free
        : BlockingCall.onPlatformThread(() -> file.lock(position, size, shared));
  }
}
