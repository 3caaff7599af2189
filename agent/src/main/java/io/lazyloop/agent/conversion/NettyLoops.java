package io.lazyloop.agent.conversion;

import static io.lazyloop.agent.conversion.LibraryThreads.classOf;
import static io.lazyloop.agent.jdk.JdkClasses.getField;

import org.jspecify.annotations.Nullable;

/** Recognises the event loops of Netty's NIO transport, shaded or not, by their threads' tasks. */
final class NettyLoops {
  private NettyLoops() {}

  /** Netty's other executors have the same kind of task, and are often kept for native calls. */
  static boolean isNioLoop(@Nullable Object task) {
    if (classOf(task).endsWith(".util.concurrent.FastThreadLocalRunnable")) {
      return isNioLoop(getField(task, "runnable"));
    }
    if (!classOf(task).contains(".util.internal.ThreadExecutorMap$")) {
      return false;
    }
    Object loop = getField(task, "val$eventExecutor");
    return classOf(loop).endsWith(".channel.nio.NioEventLoop")
        || classOf(getField(loop, "ioHandler")).endsWith(".channel.nio.NioIoHandler");
  }
}
