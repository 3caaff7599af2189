package io.lazyloop.agent.jdk;

import static io.lazyloop.internal.io.HookResult.PASS;

import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.loop.Carrier;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import jdk.internal.misc.CarrierThread;
import org.jspecify.annotations.Nullable;

/** The handlers of the hooks through which a virtual thread reaches its scheduler. */
public final class GreenThreads {
  private GreenThreads() {}

  /** Leaves a thread that has a scheduler of the application's own, or inherits one, to that. */
  public static @Nullable Executor scheduler(@Nullable Executor requested) {
    Thread platform = Jdk.platformThread();
    boolean inheritsOther =
        ThreadAccess.isVirtual(Thread.currentThread())
            && !(Carrier.current() != null || platform instanceof CarrierThread);
    return requested != null || inheritsOther ? null : Io.scheduler().newThread();
  }

  public static @Nullable Future<?> timer(Runnable callback, long delay, TimeUnit unit) {
    Carrier carrier = Carrier.current();
    return carrier == null ? null : carrier.arm(callback, unit.toNanos(delay));
  }

  /** The JDK's queues and exchangers spin before they park, unless a task waits for the loop. */
  public static int hasQueuedWork() {
    Carrier carrier = Carrier.ofGreenThread();
    return carrier != null && carrier.servesLoop() && carrier.loop().hasTask() ? 1 : PASS;
  }

  public static void parksPinned() {
    Carrier carrier = Carrier.current();
    if (carrier != null) {
      carrier.willBlock();
    }
  }
}
