package io.lazyloop.bridge;

/**
 * The few C functions that Linux needs. Capturing {@code errno} may allocate, so the calls that a
 * loop must make even on a full heap do not capture it.
 */
public final class Libc {
  private static final CFunction SYSCALL = CFunction.named("syscall");
  private static final CFunction STRERROR = CFunction.named("strerror");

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
  static long syscallWithErrno(
      long errno, int number, long a, long b, long c, long d, long e, long f) {
    long result;
    try {
      result = SYSCALL.callWithErrno(errno, number, a, b, c, d, e, f);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
    return result == -1 ? -NativeMemory.getInt(errno) : result;
  }

  /** Links a function for one call. */
  static long call(String name, long a, long b, long c, long d, long e, long f) {
    return call(CFunction.named(name), a, b, c, d, e, f, 0);
  }

  private static long call(
      CFunction function, long a, long b, long c, long d, long e, long f, long g) {
    try {
      return function.call(a, b, c, d, e, f, g);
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
}
