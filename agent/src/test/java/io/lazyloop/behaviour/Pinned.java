package io.lazyloop.behaviour;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.FutureTask;

/** Runs code under a native frame, where a virtual thread cannot leave its carrier. */
final class Pinned {
  private Pinned() {}

  /** Runs the body as the comparison of a two-element {@code qsort}. */
  static void run(Task.Body body) throws Exception {
    FutureTask<Void> once =
        new FutureTask<>(
            () -> {
              body.run();
              return null;
            });
    MethodHandle run =
        MethodHandles.publicLookup()
            .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
            .bindTo(once);
    MethodHandle compare = MethodHandles.filterReturnValue(run, MethodHandles.zero(int.class));
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment stub =
          Linker.nativeLinker().upcallStub(compare, FunctionDescriptor.of(JAVA_INT), arena);
      Libc.call("qsort", arena.allocate(2).address(), 2, 1, stub.address());
    }
    once.get();
  }
}
