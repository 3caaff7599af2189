package io.lazyloop.bridge;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A function of the C library that takes integers and returns one. All are called through one
 * signature, because each further signature costs start-up time to link. Both supported calling
 * conventions let a function ignore surplus arguments.
 */
public abstract class CFunction {
  /** Written by the agent as it starts, before any function is linked. */
  private static @Nullable Function<String, CFunction> linker;

  /** Replaces the JDK's public linker with one that starts sooner. */
  public static void linkWith(Function<String, CFunction> faster) {
    linker = faster;
  }

  static CFunction named(String name) {
    return linker == null ? portable(name) : linker.apply(name);
  }

  /** Links a function with the JDK's public linker, which works on every system. */
  public static CFunction portable(String name) {
    return new PortableFunction(name);
  }

  /** Never allocates, so that a loop can make this call on a full heap. */
  protected abstract long call(long a, long b, long c, long d, long e, long f, long g)
      throws Throwable;

  /** Also stores {@code errno} in the four bytes at that address. It may allocate. */
  protected abstract long callWithErrno(
      long errno, long a, long b, long c, long d, long e, long f, long g) throws Throwable;
}
