package io.lazyloop.threads;

import io.lazyloop.threads.shaded.channel.epoll.EpollEventArray;
import io.lazyloop.threads.shaded.util.concurrent.SingleThreadEventExecutor;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;

/** Prints which threads are green, before and after a stand-in for Netty makes a native loop. */
final class NettyStandIn {
  private NettyStandIn() {}

  public static void main(String[] arguments) throws Exception {
    show("loop without a native transport", new SingleThreadEventExecutor());
    System.out.println(new EpollEventArray().getClass().getSimpleName());
    show("loop", new SingleThreadEventExecutor());
    show(
        "thread that a loop starts",
        task -> new SingleThreadEventExecutor().execute(() -> new Thread(task).start()));
  }

  private static void show(String kind, Executor executor) throws Exception {
    FutureTask<Boolean> isGreen = new FutureTask<>(Kinds::isGreen);
    executor.execute(isGreen);
    System.out.println((isGreen.get() ? "green: " : "platform: ") + kind);
  }
}
