package io.lazyloop.internal.timer;

/** A loop that the caller never holds, so that every arming and cancel goes through the inbox. */
final class OtherLoop implements Timers.Owner {
  @Override
  public boolean tryHold() {
    return false;
  }

  @Override
  public void letGo() {}

  @Override
  public void wake() {}
}
