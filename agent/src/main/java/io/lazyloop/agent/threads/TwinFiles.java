package io.lazyloop.agent.threads;

import static io.lazyloop.internal.io.HookResult.PASS;
import static io.lazyloop.internal.io.HookResult.PASS_LONG;
import static io.lazyloop.internal.io.JdkIo.JDK;

import io.lazyloop.agent.jdk.IoInternals;
import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.agent.jdk.ThreadInternals;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The handlers that keep a converted thread's waits in a {@code FileChannel} as they are on the
 * platform. There a close or an interrupt ends each of them with a signal, which the JDK never
 * sends to a carrier.
 */
public final class TwinFiles {
  /** Takes a transfer out of the JDK's write to its socket. */
  static final class SourceClosedException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** What a transfer sends by an ordinary write, in order to wait as that does. */
  private static final int WAITING_CHUNK_BYTES = 4096;

  /** A pipe that polls as writable takes this much at once, on every system. */
  private static final int ATOMIC_PIPE_BYTES = 512;

  private static final int LARGEST_PIPE_READ = 1 << 20;

  /**
   * The converted threads whose transfer from a file waits for its peer. Each adds and removes
   * itself. It (1) is added and (2) sees whether the file is open; a closer (1) marks the file and
   * (2) looks here.
   */
  private static final Map<FileChannel, Set<Thread>> TRANSFERS = new ConcurrentHashMap<>();

  /**
   * By descriptor number, the identity hash of a descriptor that was found to be an ordinary
   * file's. Any thread writes an entry, and one that is lost costs only another look.
   */
  private static final int[] ORDINARY = new int[4096];

  private TwinFiles() {}

  /** A transfer to a blocking socket returns only when it has sent everything. */
  public static long transferTo(
      FileChannel file, long position, long count, @Nullable WritableByteChannel target)
      throws IOException {
    ReentrantLock lock =
        target instanceof SocketChannel socket && count > 0 && socket.isConnected()
            ? TwinIo.lockIfWriteMayStopShort(socket)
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
      TwinIo.throwUnlessPartial(failure, sent);
    } finally {
      lock.unlock();
    }
    return sent;
  }

  /** Returns 0 at the end of the file. */
  private static int sendChunk(
      FileChannel file, long position, long limit, WritableByteChannel target) throws IOException {
    ByteBuffer chunk = ByteBuffer.allocate((int) Math.min(limit, WAITING_CHUNK_BYTES));
    return file.read(chunk, position) > 0 ? writeUnlessClosed(file, chunk.flip(), target) : 0;
  }

  static int writeUnlessClosed(FileChannel file, ByteBuffer chunk, WritableByteChannel target)
      throws IOException {
    Twin twin = Twin.current();
    if (twin == null) {
      return target.write(chunk);
    }
    Thread self = twin.virtual();
    TRANSFERS.compute(
        file,
        (_, known) -> {
          Set<Thread> waiters = known == null ? ConcurrentHashMap.newKeySet() : known;
          waiters.add(self);
          return waiters;
        });
    twin.transferSource = file;
    try {
      return target.write(chunk);
    } catch (SourceClosedException closed) {
      if (chunk.position() == 0) {
        throw new AsynchronousCloseException();
      }
      return chunk.position();
    } finally {
      twin.transferSource = null;
      TRANSFERS.computeIfPresent(
          file, (_, waiters) -> waiters.remove(self) && waiters.isEmpty() ? null : waiters);
    }
  }

  public static void closes(FileChannel file) {
    Set<Thread> waiters = TRANSFERS.isEmpty() ? null : TRANSFERS.get(file);
    if (waiters != null) {
      for (Thread waiter : waiters) {
        ThreadInternals.unpark(waiter);
      }
    }
  }

  public static @Nullable FileLock lock(FileChannel file, long position, long size, boolean shared)
      throws IOException {
    if (Twin.current() == null || ThreadAccess.isInterrupted(Thread.currentThread())) {
      return null;
    }
    FileLock free = file.tryLock(position, size, shared);
    return free != null
        ? free
        : BlockingCall.onPlatformThread(() -> file.lock(position, size, shared));
  }

  public static int read(FileChannel file, FileDescriptor fd, ByteBuffer target)
      throws IOException {
    return isSpecial(fd) ? narrow(readSpecial(file, fd, List.of(target))) : PASS;
  }

  public static long scatter(
      FileChannel file, FileDescriptor fd, ByteBuffer[] targets, int offset, int length)
      throws IOException {
    return isSpecial(fd) ? readSpecial(file, fd, range(targets, offset, length)) : PASS_LONG;
  }

  public static int write(FileChannel file, FileDescriptor fd, ByteBuffer source)
      throws IOException {
    return isSpecial(fd) ? narrow(writeSpecial(file, fd, List.of(source))) : PASS;
  }

  public static long gather(
      FileChannel file, FileDescriptor fd, ByteBuffer[] sources, int offset, int length)
      throws IOException {
    return isSpecial(fd) ? writeSpecial(file, fd, range(sources, offset, length)) : PASS_LONG;
  }

  /** Whether a converted thread is using a FIFO, a terminal or another device. */
  private static boolean isSpecial(FileDescriptor fd) {
    if (Twin.current() == null) {
      return false;
    }
    int index = JDK.number(fd) & (ORDINARY.length - 1);
    int hash = System.identityHashCode(fd);
    if (ORDINARY[index] == hash) {
      return false;
    }
    boolean special = IoInternals.SpecialFiles.isSpecial(fd);
    ORDINARY[index] = special ? 0 : hash;
    return special;
  }

  // The helper thread gets a buffer of its own, since the caller's may be confined to the caller.

  private static long readSpecial(FileChannel file, FileDescriptor fd, List<ByteBuffer> targets)
      throws IOException {
    if (IoInternals.SpecialFiles.isReady(fd, false)
        || targets.stream().anyMatch(ByteBuffer::isReadOnly)) {
      return PASS_LONG;
    }
    ByteBuffer copy = ByteBuffer.allocate((int) Math.min(remaining(targets), LARGEST_PIPE_READ));
    try {
      return BlockingCall.onPlatformThread(() -> file.read(copy));
    } finally {
      copy.flip();
      for (ByteBuffer target : targets) {
        int count = Math.min(target.remaining(), copy.remaining());
        target.put(copy.array(), copy.position(), count);
        copy.position(copy.position() + count);
      }
    }
  }

  private static long writeSpecial(FileChannel file, FileDescriptor fd, List<ByteBuffer> sources)
      throws IOException {
    long total = remaining(sources);
    if (total >= Integer.MAX_VALUE / 2
        || (total <= ATOMIC_PIPE_BYTES && IoInternals.SpecialFiles.isReady(fd, true))) {
      return PASS_LONG;
    }
    ByteBuffer copy = ByteBuffer.allocate((int) total);
    sources.forEach(source -> copy.put(source.duplicate()));
    copy.flip();
    try {
      return BlockingCall.onPlatformThread(() -> file.write(copy));
    } finally {
      int left = copy.position();
      for (ByteBuffer source : sources) {
        int count = Math.min(source.remaining(), left);
        source.position(source.position() + count);
        left -= count;
      }
    }
  }

  private static List<ByteBuffer> range(ByteBuffer[] buffers, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffers.length);
    return Arrays.asList(buffers).subList(offset, offset + length);
  }

  private static long remaining(List<ByteBuffer> buffers) {
    return buffers.stream().mapToLong(ByteBuffer::remaining).sum();
  }

  private static int narrow(long count) {
    return count == PASS_LONG ? PASS : (int) count;
  }
}
