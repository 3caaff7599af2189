package io.lazyloop.agent.conversion;

import io.lazyloop.agent.threads.ThreadCensus.Reason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The table of libraries' event loops that stay on the platform, shaded or not. A loop's thread
 * does not show what it will do, so it is known by the method that starts it. Stacks are searched
 * only once a class has loaded that such loops need.
 */
enum StayingLoops {
  /**
   * A loop of Netty's native transports waits in native code all its life, so on a carrier it would
   * gain nothing, and stall a loop after each park. Netty loads these classes as it makes a native
   * loop, and not to see whether it could. From then on all of its loops stay.
   */
  NETTY(
      Reason.NATIVE_LOOP,
      ".util.concurrent.SingleThreadEventExecutor",
      "doStartThread",
      List.of(
          "/channel/epoll/EpollEventArray",
          "/channel/kqueue/KQueueEventArray",
          "/channel/uring/IoUringIoHandler",
          "/channel/uring/IOUringEventLoop")),

  /** A loop in Micronaut's loom-carrier mode would hand all of its work to a stand-in carrier. */
  MICRONAUT(
      Reason.OWN_CARRIER,
      ".channel.loom.LoomCarrierGroup",
      "newChild",
      List.of("/channel/loom/LoomCarrierGroup$Runner"));

  private static final StayingLoops[] ALL = values();

  private final Reason reason;
  private final String starterClass;
  private final String starterMethod;

  @SuppressWarnings("ImmutableEnumChecker") // The list is immutable.
  private final List<String> parts;

  /** Set for good by any thread that loads a class. */
  @SuppressWarnings("ImmutableEnumChecker")
  private volatile boolean inUse;

  StayingLoops(Reason reason, String starterClass, String starterMethod, List<String> parts) {
    this.reason = reason;
    this.starterClass = starterClass;
    this.starterMethod = starterMethod;
    this.parts = parts;
  }

  static void noteClass(String internalName) {
    for (StayingLoops loops : ALL) {
      for (String part : loops.parts) {
        if (internalName.endsWith(part)) {
          loops.inUse = true;
        }
      }
    }
  }

  /** Why the thread that the caller is starting must stay, or null if it is no such loop. */
  static @Nullable Reason ofStartingThread() {
    for (StayingLoops loops : ALL) {
      if (loops.inUse && StackWalker.getInstance().walk(all -> all.anyMatch(loops::startsLoop))) {
        return loops.reason;
      }
    }
    return null;
  }

  /** The class alone would also match every thread that a running loop starts, such as a pool's. */
  private boolean startsLoop(StackWalker.StackFrame frame) {
    return frame.getClassName().endsWith(starterClass)
        && frame.getMethodName().equals(starterMethod);
  }
}
