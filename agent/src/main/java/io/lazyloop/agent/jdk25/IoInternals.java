package io.lazyloop.agent.jdk25;

import io.lazyloop.internal.io.JdkIo;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.IOException;
import java.net.SocketImpl;
import java.nio.ByteBuffer;
import jdk.internal.access.JavaIOFileDescriptorAccess;
import jdk.internal.access.JavaNioAccess;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;
import sun.net.ConnectionResetException;

/** The private parts of descriptors, sockets and buffers that the runtime uses. */
public final class IoInternals implements JdkIo {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final JavaNioAccess NIO = SharedSecrets.getJavaNioAccess();
  private static final JavaIOFileDescriptorAccess FILES =
      SharedSecrets.getJavaIOFileDescriptorAccess();

  /** A class of its own, so that only {@code max-connections} depends on these fields. */
  public static final class Sockets {
    /** The field for the stream that owns a descriptor, which a socket leaves empty. */
    private static final long OWNER = UNSAFE.objectFieldOffset(FileDescriptor.class, "parent");

    private static final long SOCKET_FD = UNSAFE.objectFieldOffset(SocketImpl.class, "fd");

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

  IoInternals() {}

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
  public IOException connectionReset() {
    return new ConnectionResetException("Connection reset");
  }
}
