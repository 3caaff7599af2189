package io.lazyloop.internal.loop;

/** A poller that has no events and never waits. */
class QuietIo implements LoopIo {
  @Override
  public void collect(long timeoutNanos) {}

  @Override
  public void dispatch(Loop loop) {}

  @Override
  public void flush(Loop loop) {}

  @Override
  public void wake() {}
}
