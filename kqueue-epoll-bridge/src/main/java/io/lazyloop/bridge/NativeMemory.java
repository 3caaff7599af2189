package io.lazyloop.bridge;

import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import jdk.internal.misc.Unsafe;

/**
 * Reads and writes kernel structures by address. The memory's owner must keep it allocated. This
 * avoids {@code MemorySegment}, whose accessors are slow to link and to compile.
 */
@SuppressWarnings("restricted")
final class NativeMemory {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();

  private NativeMemory() {}

  static long allocate(long bytes) {
    return UNSAFE.allocateMemory(bytes);
  }

  static void free(long address) {
    UNSAFE.freeMemory(address);
  }

  static int getInt(long address) {
    return UNSAFE.getIntUnaligned(null, address);
  }

  static void putInt(long address, int value) {
    UNSAFE.putIntUnaligned(null, address, value);
  }

  static long getLong(long address) {
    return UNSAFE.getLongUnaligned(null, address);
  }

  static void putLong(long address, long value) {
    UNSAFE.putLongUnaligned(null, address, value);
  }

  static int getIntAcquire(long address) {
    return UNSAFE.getIntAcquire(null, address);
  }

  static void putIntRelease(long address, int value) {
    UNSAFE.putIntRelease(null, address, value);
  }

  static void get(long address, byte[] target, int length) {
    UNSAFE.copyMemory(null, address, target, Unsafe.ARRAY_BYTE_BASE_OFFSET, length);
  }

  static void put(long address, byte[] source) {
    UNSAFE.copyMemory(source, Unsafe.ARRAY_BYTE_BASE_OFFSET, null, address, source.length);
  }

  static String getString(long address) {
    int length = 0;
    while (UNSAFE.getByte(address + length) != 0) {
      length++;
    }
    byte[] text = new byte[length];
    get(address, text, length);
    return new String(text, StandardCharsets.UTF_8);
  }

  static MemorySegment slice(long address, long bytes) {
    return MemorySegment.ofAddress(address).reinterpret(bytes);
  }
}
