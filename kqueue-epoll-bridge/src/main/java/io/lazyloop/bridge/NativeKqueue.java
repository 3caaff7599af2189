package io.lazyloop.bridge;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/** The C functions of the system's kqueue, or of a library that imitates it. None is variadic. */
@SuppressWarnings("restricted")
final class NativeKqueue implements KqueueCalls {
  /** On Unix the captured state is {@code errno} alone. */
  static final MemoryLayout ERRNO = Linker.Option.captureStateLayout();

  private static final Linker LINKER = Linker.nativeLinker();
  private static final Linker.Option CAPTURE = Linker.Option.captureCallState("errno");
  private static final MethodHandle KEVENT =
      LINKER.downcallHandle(
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT, ADDRESS, JAVA_INT, ADDRESS),
          CAPTURE);
  private static final MethodHandle KQUEUE =
      LINKER.downcallHandle(FunctionDescriptor.of(JAVA_INT), CAPTURE);
  private static final MethodHandle CLOSE =
      LINKER.downcallHandle(FunctionDescriptor.ofVoid(JAVA_INT));

  private final MemorySegment kqueue;
  private final MemorySegment kevent;
  private final MemorySegment close = find(LINKER.defaultLookup(), "close");

  private NativeKqueue(SymbolLookup library) {
    kqueue = find(library, "kqueue");
    kevent = find(library, "kevent");
  }

  static NativeKqueue ofSystem() {
    return new NativeKqueue(LINKER.defaultLookup());
  }

  static NativeKqueue ofLibrary(String name) {
    try {
      return new NativeKqueue(SymbolLookup.libraryLookup(name, Arena.global()));
    } catch (IllegalArgumentException e) {
      throw new UnsupportedOperationException("the library " + name + " cannot be loaded", e);
    }
  }

  @Override
  public int kqueue() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment errno = arena.allocate(ERRNO);
      return orErrno((int) KQUEUE.invokeExact(kqueue, errno), errno);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  @Override
  public int kevent(
      MemorySegment errno,
      int queue,
      MemorySegment changes,
      int changeCount,
      MemorySegment events,
      int eventCount,
      MemorySegment timeout) {
    try {
      return orErrno(
          (int)
              KEVENT.invokeExact(
                  kevent, errno, queue, changes, changeCount, events, eventCount, timeout),
          errno);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  @Override
  public void close(int queue) {
    try {
      CLOSE.invokeExact(close, queue);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  private static int orErrno(int result, MemorySegment errno) {
    return result < 0 ? -errno.get(JAVA_INT, 0) : result;
  }

  private static MemorySegment find(SymbolLookup library, String name) {
    return library
        .find(name)
        .orElseThrow(
            () -> new UnsupportedOperationException("the library has no function " + name));
  }

  /** A downcall throws nothing checked. */
  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return (RuntimeException) thrown;
  }
}
