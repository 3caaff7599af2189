package io.lazyloop.agent.threads;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A converted thread's stack as a platform thread would have it. Tools show only the first few
 * frames, so those of the engine go, and so do those by which a virtual thread starts and waits.
 */
final class TwinFrames {
  private static final String VIRTUAL_THREAD = "java.lang.VirtualThread";
  private static final @Nullable String ENGINE = TwinFrames.class.getModule().getName();

  private static final StackTraceElement PARK = nativeFrame("jdk.internal.misc", "Unsafe", "park");
  private static final StackTraceElement SLEEP = nativeFrame("java.lang", "Thread", "sleepNanos0");

  private final List<StackTraceElement> shown = new ArrayList<>();

  /** For each real frame, the index of the nearest one that is shown, at or below it. */
  private final int[] depths;

  TwinFrames(StackTraceElement[] real) {
    depths = new int[real.length];
    int end = endsInTwin(real) ? real.length - 2 : real.length;
    int top = 0;
    while (top < end && (isAgents(real[top]) || isWaiting(real[top]))) {
      top++;
    }
    if (top > 0) {
      shown.add(top < end ? innermost(real[0], real[top]) : real[0]);
    }
    for (int index = top; index < real.length; index++) {
      depths[index] = shown.size();
      if (index < end && !isAgents(real[index])) {
        shown.add(real[index]);
      }
    }
  }

  /** Below a converted thread's own {@code run} are the twin's and the virtual thread's. */
  static boolean endsInTwin(StackTraceElement[] real) {
    return real.length >= 2 && real[real.length - 2].getClassName().equals(Twin.class.getName());
  }

  StackTraceElement[] shown() {
    return shown.toArray(new StackTraceElement[0]);
  }

  int depthOf(int realDepth) {
    return realDepth >= 0 && realDepth < depths.length ? depths[realDepth] : realDepth;
  }

  /** Profilers know an idle thread by the native method in which a platform thread would be. */
  private static StackTraceElement innermost(StackTraceElement real, StackTraceElement caller) {
    if (caller.getMethodName().equals("sleepNanos")) {
      return SLEEP;
    }
    String type = caller.getClassName();
    boolean parks = type.endsWith(".locks.LockSupport") || type.equals("sun.misc.Unsafe");
    return parks && caller.getMethodName().startsWith("park") ? PARK : real;
  }

  private static boolean isAgents(StackTraceElement frame) {
    return frame.getClassName().equals("jdk.internal.misc.Lazyloop")
        || (ENGINE != null && ENGINE.equals(frame.getModuleName()));
  }

  private static boolean isWaiting(StackTraceElement frame) {
    String type = frame.getClassName();
    return type.equals(VIRTUAL_THREAD)
        || type.equals(PARK.getClassName())
        || (type.startsWith("java.lang.System$") && frame.getMethodName().startsWith("park"))
        || type.startsWith("jdk.internal.vm.Continuation")
        || type.startsWith("sun.nio.ch.Poller");
  }

  private static StackTraceElement nativeFrame(String inPackage, String type, String method) {
    int nativeLine = -2;
    return new StackTraceElement(
        null, "java.base", null, inPackage + "." + type, method, type + ".java", nativeLine);
  }
}
