package io.lazyloop.bridge;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * The few C functions that Linux needs, all through one downcall handle, because each further shape
 * costs start-up time. Both supported calling conventions let a function ignore surplus arguments.
 */
@SuppressWarnings("restricted")
public final class Libc {
  private static final Linker LINKER = Linker.nativeLinker();
  private static final MethodHandle CALL =
      LINKER.downcallHandle(
          FunctionDescriptor.of(
              JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG,
              JAVA_LONG),
          Linker.Option.captureCallState("errno"));
  private static final MemorySegment SYSCALL = find("syscall");
  private static final MemorySegment CALLOC = find("calloc");
  private static final MemorySegment FREE = find("free");
  private static final MemorySegment STRERROR = find("strerror");

  /** On Linux the captured state is {@code errno} alone. */
  static final long ERRNO_BYTES = Linker.Option.captureStateLayout().byteSize();

  /** Any thread writes it and none reads it. */
  private static final MemorySegment IGNORED_ERRNO = Arena.global().allocate(ERRNO_BYTES, 8);

  private Libc() {}

  /** The address of zeroed memory, whose pages cost nothing until they are touched. */
  public static long allocate(long bytes) {
    long address = call(CALLOC, IGNORED_ERRNO, 1, bytes, 0, 0, 0, 0, 0);
    if (address == 0) {
      throw new OutOfMemoryError("no native memory for " + bytes + " bytes");
    }
    return address;
  }

  /** Gives back what {@link #allocate} returned. */
  public static void free(long address) {
    call(FREE, IGNORED_ERRNO, address, 0, 0, 0, 0, 0, 0);
  }

  /** The system's words for an {@code errno}, which the JDK also puts in its exceptions. */
  public static String describe(int errno) {
    return NativeMemory.getString(call(STRERROR, IGNORED_ERRNO, errno, 0, 0, 0, 0, 0, 0));
  }

  /** A system call whose failure needs no explanation. Returns -1 if it fails. */
  static long syscall(int number, long a, long b, long c) {
    return call(SYSCALL, IGNORED_ERRNO, number, a, b, c, 0, 0, 0);
  }

  /** A system call that returns its result or the negated {@code errno}. */
  static long syscall(
      MemorySegment errno, int number, long a, long b, long c, long d, long e, long f) {
    long result = call(SYSCALL, errno, number, a, b, c, d, e, f);
    return result == -1 ? -NativeMemory.getInt(errno.address()) : result;
  }

  private static long call(
      MemorySegment function,
      MemorySegment errno,
      long a,
      long b,
      long c,
      long d,
      long e,
      long f,
      long g) {
    try {
      return (long) CALL.invokeExact(function, errno, a, b, c, d, e, f, g);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }

  private static MemorySegment find(String name) {
    return LINKER.defaultLookup().findOrThrow(name);
  }
}
