package io.lazyloop.internal.loop;

/** A poller that has no events and never waits. */
public class QuietIo implements LoopIo {
  @Override
  public void await(long timeoutNanos) {}

  @Override
  public void dispatch(Loop loop) {}

  @Override
  public void wake() {}
}
