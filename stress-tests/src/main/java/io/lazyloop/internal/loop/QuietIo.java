package io.lazyloop.internal.loop;

/** A poller that has no events and never waits. */
public class QuietIo implements LoopIo {
  @Override
  public void await(long timeoutNanos) {}

  @Override
  public boolean dispatch(Loop loop, long sinceNanos) {
    return true;
  }

  @Override
  public void wake() {}
}
