package io.lazyloop.bridge;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** Kernel structures by raw address. Whoever owns the memory keeps it alive. */
@SuppressWarnings("restricted")
final class NativeMemory {
  // One constant segment lets the compiler drop the bounds and liveness checks.
  private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private NativeMemory() {}

  static int getInt(long address) {
    return ALL.get(JAVA_INT_UNALIGNED, address);
  }

  static void putInt(long address, int value) {
    ALL.set(JAVA_INT_UNALIGNED, address, value);
  }

  static long getLong(long address) {
    return ALL.get(JAVA_LONG_UNALIGNED, address);
  }

  static void putLong(long address, long value) {
    ALL.set(JAVA_LONG_UNALIGNED, address, value);
  }

  static int getIntAcquire(long address) {
    int value = getInt(address);
    VarHandle.acquireFence();
    return value;
  }

  static void putIntRelease(long address, int value) {
    VarHandle.releaseFence();
    putInt(address, value);
  }

  static void get(long address, byte[] target, int length) {
    MemorySegment.copy(ALL, JAVA_BYTE, address, target, 0, length);
  }

  static void put(long address, byte[] source) {
    MemorySegment.copy(source, 0, ALL, JAVA_BYTE, address, source.length);
  }

  static String getString(long address) {
    return ALL.getString(address);
  }

  static MemorySegment slice(long address, long bytes) {
    return ALL.asSlice(address, bytes);
  }
}
