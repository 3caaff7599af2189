package io.lazyloop.agent.jdk;

import io.lazyloop.internal.io.JdkIo;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.SocketImpl;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import jdk.internal.access.JavaIOFileDescriptorAccess;
import jdk.internal.access.JavaNioAccess;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.Continuation;
import org.jspecify.annotations.Nullable;
import sun.net.ConnectionResetException;
import sun.nio.ch.Net;

/** The private parts of descriptors, sockets and buffers that the runtime uses. */
public final class IoInternals implements JdkIo {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final JavaNioAccess NIO = SharedSecrets.getJavaNioAccess();
  private static final JavaIOFileDescriptorAccess FILES =
      SharedSecrets.getJavaIOFileDescriptorAccess();

  /** A class of its own, so that only {@code max-connections} depends on these fields. */
  public static final class Sockets {
    /** The field for the stream that owns a descriptor, which a socket leaves empty. */
    private static final long OWNER = Member.DESCRIPTOR_OWNER.offset();

    private static final long SOCKET_FD = Member.SOCKET_DESCRIPTOR.offset();

    private Sockets() {}

    public static FileDescriptor descriptorOf(SocketImpl socket) {
      return (FileDescriptor) UNSAFE.getReference(socket, SOCKET_FD);
    }

    /** What {@link #attach} left on a socket's descriptor. A file's may give its stream. */
    public static @Nullable Object attachment(FileDescriptor fd) {
      return UNSAFE.getReferenceVolatile(fd, OWNER);
    }

    public static void attach(FileDescriptor socket, Closeable attachment) {
      UNSAFE.putReferenceVolatile(socket, OWNER, attachment);
    }
  }

  /**
   * The fields of socket channels and pipes' sinks, which only the {@code threads} option needs.
   */
  public static final class Channels {
    private static final Class<?> SOCKET = Member.SOCKET_WRITE_LOCK.owner();
    private static final Class<?> SINK = JavaBase.classNamed("sun.nio.ch.SinkChannelImpl");
    private static final long SOCKET_LOCK = Member.SOCKET_WRITE_LOCK.offset();
    private static final long SOCKET_FORCED = Member.SOCKET_FORCED_NON_BLOCKING.offset();

    // On Windows a pipe's sink wraps a socket channel, and has no such fields.
    private static final boolean HAS_SINKS = Member.SINK_WRITE_LOCK.isExpected();
    private static final long SINK_LOCK = HAS_SINKS ? Member.SINK_WRITE_LOCK.offset() : 0;
    private static final long SINK_FORCED =
        HAS_SINKS ? Member.SINK_FORCED_NON_BLOCKING.offset() : 0;

    private Channels() {}

    /** Returns null for a channel of another kind. */
    public static @Nullable ReentrantLock writeLock(SelectableChannel channel) {
      long offset = choose(channel, SOCKET_LOCK, SINK_LOCK);
      return offset == 0 ? null : (ReentrantLock) UNSAFE.getReference(channel, offset);
    }

    /** Whether a virtual thread has left the descriptor non-blocking. */
    public static boolean isForcedNonBlocking(SelectableChannel channel) {
      long offset = choose(channel, SOCKET_FORCED, SINK_FORCED);
      return offset != 0 && UNSAFE.getBooleanVolatile(channel, offset);
    }

    private static long choose(SelectableChannel channel, long ofSocket, long ofSink) {
      return SOCKET.isInstance(channel) ? ofSocket : SINK.isInstance(channel) ? ofSink : 0;
    }
  }

  /** The calls that the {@code threads} option needs for FIFOs and devices. Windows has none. */
  public static final class SpecialFiles {
    private static final Method IS_OTHER = Member.IS_SPECIAL_FILE.method();
    private static final Method POLL_NOW = Member.POLL_NOW.method();

    private SpecialFiles() {}

    /** False also for a descriptor that is closed, of which the JDK's own call will tell. */
    public static boolean isSpecial(FileDescriptor fd) {
      try {
        return (Boolean) IS_OTHER.invoke(null, fd);
      } catch (ReflectiveOperationException closed) {
        return false;
      }
    }

    /** Whether a read or a write would begin, or fail, without waiting. */
    public static boolean isReady(FileDescriptor fd, boolean toWrite) {
      try {
        return (Integer) POLL_NOW.invoke(null, fd, (int) (toWrite ? Net.POLLOUT : Net.POLLIN)) != 0;
      } catch (ReflectiveOperationException closed) {
        return true;
      }
    }
  }

  IoInternals() {}

  /** The wait of a virtual thread for a descriptor, on whichever backend. It is seldom needed. */
  public static void poll(int fd, int event, long nanos, BooleanSupplier isOpen)
      throws IOException {
    try {
      Member.POLL.method().invoke(null, fd, event, nanos, isOpen);
    } catch (ReflectiveOperationException failed) {
      if (failed.getCause() instanceof Error error) {
        throw error;
      }
      throw failed.getCause() instanceof IOException cause ? cause : new IOException(failed);
    }
  }

  @Override
  public int number(FileDescriptor fd) {
    return FILES.get(fd);
  }

  @Override
  public long arrayOffset(int index) {
    return Unsafe.ARRAY_BYTE_BASE_OFFSET + index;
  }

  @Override
  public @Nullable Object bufferBase(ByteBuffer buffer) {
    return NIO.getBufferBase(buffer);
  }

  @Override
  public long bufferOffset(ByteBuffer buffer) {
    return NIO.getBufferAddress(buffer);
  }

  @Override
  public boolean hasArena(ByteBuffer buffer) {
    return NIO.hasSession(buffer);
  }

  @Override
  public void copyOut(long address, @Nullable Object base, long offset, int length) {
    UNSAFE.copyMemory(null, address, base, offset, length);
  }

  @Override
  public void copyIn(@Nullable Object base, long offset, long address, int length) {
    UNSAFE.copyMemory(base, offset, null, address, length);
  }

  @Override
  public boolean isInterrupted() {
    return ThreadAccess.isInterrupted(Thread.currentThread());
  }

  @Override
  public void pin() {
    Continuation.pin();
  }

  @Override
  public void unpin() {
    Continuation.unpin();
  }

  @Override
  public IOException connectionReset() {
    return new ConnectionResetException("Connection reset");
  }
}
