package io.lazyloop.bridge;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** A C function that the JDK's public linker has linked. */
@SuppressWarnings("restricted")
final class PortableFunction extends CFunction {
  private static final Linker LINKER = Linker.nativeLinker();
  private static final FunctionDescriptor SIGNATURE =
      FunctionDescriptor.of(
          JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

  // The handles are not constants, so that the compiler does not inline them. Inlining would
  // lengthen the compilation of every caller, and would allocate at the compiler's depth limit.
  private final MethodHandle plain = LINKER.downcallHandle(SIGNATURE);
  private final MethodHandle withErrno =
      LINKER.downcallHandle(SIGNATURE, Linker.Option.captureCallState("errno"));

  private final MemorySegment function;

  PortableFunction(String name) {
    function = LINKER.defaultLookup().findOrThrow(name);
  }

  @Override
  protected long call(long a, long b, long c, long d, long e, long f, long g) throws Throwable {
    return (long) plain.invokeExact(function, a, b, c, d, e, f, g);
  }

  /** On Linux the captured state is {@code errno} alone. */
  @Override
  protected long callWithErrno(long errno, long a, long b, long c, long d, long e, long f, long g)
      throws Throwable {
    MemorySegment state = NativeMemory.slice(errno, Integer.BYTES);
    return (long) withErrno.invokeExact(function, state, a, b, c, d, e, f, g);
  }
}
