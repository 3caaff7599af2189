package io.lazyloop.agent.conversion;

import java.util.List;

/**
 * Recognises the event loops of Netty's native transports, shaded or not. Such a thread waits in
 * native code all its life, so on a carrier it would gain nothing, and stall a loop after each
 * park. A loop does not show its transport, so once one is in use all of Netty's loops stay.
 */
final class NativeLoops {
  /** Netty loads one of these as it makes a native loop, and not to see whether it could. */
  private static final List<String> PARTS_OF_LOOPS =
      List.of(
          "/channel/epoll/EpollEventArray",
          "/channel/kqueue/KQueueEventArray",
          "/channel/uring/IoUringIoHandler",
          "/channel/uring/IOUringEventLoop");

  private static final String STARTER = ".util.concurrent.SingleThreadEventExecutor";

  /** Set for good by any thread that loads a class. */
  private static volatile boolean inUse;

  private NativeLoops() {}

  static void noteClass(String internalName) {
    for (String part : PARTS_OF_LOOPS) {
      if (internalName.endsWith(part)) {
        inUse = true;
      }
    }
  }

  /** Whether the thread that the caller is starting may be such a loop. */
  static boolean isStartingOne() {
    return inUse
        && StackWalker.getInstance().walk(frames -> frames.anyMatch(NativeLoops::startsLoop));
  }

  /** The class alone would also match every thread that a running loop starts, such as a pool's. */
  private static boolean startsLoop(StackWalker.StackFrame frame) {
    return frame.getClassName().endsWith(STARTER) && frame.getMethodName().equals("doStartThread");
  }
}
