package io.lazyloop.agent.jdk;

import static io.lazyloop.internal.io.HookResult.PASS;
import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.loop.Carrier;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The handlers of the hooks before the JDK starts a platform thread or a process. Either inherits
 * the priority of the thread that asks the kernel, so a lowered carrier has another thread ask.
 */
public final class Spawns {
  private record NativeCall(Member method, Object receiver, List<@Nullable Object> arguments)
      implements Callable<@Nullable Object> {
    @Override
    public @Nullable Object call() throws ReflectiveOperationException {
      return method.method().invoke(receiver, arguments.toArray());
    }
  }

  private Spawns() {}

  public static boolean thread(Thread thread) throws Throwable {
    if (!isLowered()) {
      return false;
    }
    var _ = onSpawner(Member.THREAD_START, thread);
    return true;
  }

  public static int process(
      Object process,
      int mode,
      byte[] helper,
      byte[] program,
      byte[] arguments,
      int argumentCount,
      byte @Nullable [] variables,
      int variableCount,
      byte @Nullable [] directory,
      int[] descriptors,
      boolean mergesErrors)
      throws Throwable {
    if (!isLowered()) {
      return PASS;
    }
    Object pid =
        onSpawner(
            Member.PROCESS_START,
            process,
            mode,
            helper,
            program,
            arguments,
            argumentCount,
            variables,
            variableCount,
            directory,
            descriptors,
            mergesErrors);
    return (Integer) requireNonNull(pid);
  }

  private static boolean isLowered() {
    Carrier carrier = Carrier.current();
    return carrier != null && !carrier.priority.trySpawn();
  }

  /** Throws what the JDK's method threw, with the caller's stack. */
  private static @Nullable Object onSpawner(
      Member method, Object receiver, @Nullable Object... arguments) throws Throwable {
    Future<@Nullable Object> done =
        Io.machine().spawner.call(new NativeCall(method, receiver, Arrays.asList(arguments)));
    if (done.state() == Future.State.SUCCESS) {
      return done.resultNow();
    }
    Throwable failure = done.exceptionNow();
    throw (failure instanceof InvocationTargetException thrown
            ? requireNonNull(thrown.getCause())
            : failure)
        .fillInStackTrace();
  }
}
