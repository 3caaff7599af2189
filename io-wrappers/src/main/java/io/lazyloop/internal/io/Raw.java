package io.lazyloop.internal.io;

import java.io.FileDescriptor;
import java.nio.ByteBuffer;
import jdk.internal.access.JavaIOFileDescriptorAccess;
import jdk.internal.access.JavaNioAccess;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/** Descriptor numbers, and bytes named by an array and an offset, or by no array and an address. */
final class Raw {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final JavaNioAccess NIO = SharedSecrets.getJavaNioAccess();
  private static final JavaIOFileDescriptorAccess FILES =
      SharedSecrets.getJavaIOFileDescriptorAccess();

  private Raw() {}

  static int number(FileDescriptor fd) {
    return FILES.get(fd);
  }

  static long offset(int arrayIndex) {
    return Unsafe.ARRAY_BYTE_BASE_OFFSET + arrayIndex;
  }

  static @Nullable Object base(ByteBuffer buffer) {
    return NIO.getBufferBase(buffer);
  }

  static long offset(ByteBuffer buffer, int position) {
    return NIO.getBufferAddress(buffer) + position;
  }

  /** Whether an arena could free its memory, or confine it to one thread. */
  static boolean hasArena(ByteBuffer buffer) {
    return NIO.hasSession(buffer);
  }

  static void copyOut(long address, @Nullable Object base, long offset, int length) {
    UNSAFE.copyMemory(null, address, base, offset, length);
  }

  static void copyIn(@Nullable Object base, long offset, long address, int length) {
    UNSAFE.copyMemory(base, offset, null, address, length);
  }
}
