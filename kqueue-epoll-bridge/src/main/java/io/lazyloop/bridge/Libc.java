package io.lazyloop.bridge;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * The few C functions that Linux needs, all called through one signature, because each further
 * signature costs start-up time to link. Both supported calling conventions let a function ignore
 * surplus arguments.
 *
 * <p>Capturing {@code errno} allocates, so the calls that a loop must make even on a full heap do
 * not capture it.
 */
@SuppressWarnings("restricted")
public final class Libc {
  private static final Linker LINKER = Linker.nativeLinker();
  private static final FunctionDescriptor SIGNATURE =
      FunctionDescriptor.of(
          JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

  /**
   * Written once. It is not final, so that the compiler does not inline it. Inlining would lengthen
   * the compilation of every caller, and would allocate where the compiler reaches its depth limit.
   */
  @SuppressWarnings("FieldCanBeFinal")
  private static MethodHandle plain = LINKER.downcallHandle(SIGNATURE);

  private static final MemorySegment SYSCALL = find("syscall");
  private static final MemorySegment STRERROR = find("strerror");

  /** On Linux the captured state is {@code errno} alone. */
  static final long ERRNO_BYTES = Integer.BYTES;

  /**
   * The handle that captures {@code errno}. Start-up links it only if the kernel refuses a call.
   */
  private static final class WithErrno {
    static MethodHandle handle =
        LINKER.downcallHandle(SIGNATURE, Linker.Option.captureCallState("errno"));
  }

  private Libc() {}

  /**
   * The address of memory that is not cleared. It comes from the JVM: the C library's own functions
   * may be only half replaced by a preloaded allocator, as on musl, and then do not match.
   */
  public static long allocate(long bytes) {
    return NativeMemory.allocate(bytes);
  }

  /** Gives back what {@link #allocate} returned. */
  public static void free(long address) {
    NativeMemory.free(address);
  }

  /** The system's words for an {@code errno}, which the JDK also puts in its exceptions. */
  public static String describe(int errno) {
    return NativeMemory.getString(call(STRERROR, errno, 0, 0, 0, 0, 0, 0));
  }

  /** A system call whose failure needs no explanation. Returns -1 if it fails. */
  static long syscall(int number, long a, long b, long c) {
    return syscall(number, a, b, c, 0, 0, 0);
  }

  static long syscall(int number, long a, long b, long c, long d, long e, long f) {
    return call(SYSCALL, number, a, b, c, d, e, f);
  }

  /** A system call that returns its result or the negated {@code errno}. */
  static long syscall(
      MemorySegment errno, int number, long a, long b, long c, long d, long e, long f) {
    long result;
    try {
      result = (long) WithErrno.handle.invokeExact(SYSCALL, errno, (long) number, a, b, c, d, e, f);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
    return result == -1 ? -NativeMemory.getInt(errno.address()) : result;
  }

  private static long call(
      MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
    try {
      return (long) plain.invokeExact(function, a, b, c, d, e, f, g);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return (RuntimeException) thrown; // a downcall throws nothing checked
  }

  private static MemorySegment find(String name) {
    return LINKER.defaultLookup().findOrThrow(name);
  }
}
