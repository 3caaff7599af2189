package io.lazyloop.diagnostics.netty.channel.epoll;

/** Has the package, and so the stack, by which {@code top} knows a native transport's loop. */
public record StandInLoop(Runnable work) implements Runnable {
  @Override
  public void run() {
    work.run();
  }
}
