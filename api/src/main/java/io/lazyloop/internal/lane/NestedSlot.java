package io.lazyloop.internal.lane;

import io.lazyloop.Slot;

/** What {@code enter} returns to a thread that already holds one of the lane's slots. */
final class NestedSlot implements Slot {
  private final Job holder;

  /** Written by whoever closes this. */
  private volatile boolean closed;

  NestedSlot(Job holder) {
    this.holder = holder;
  }

  @Override
  public void fail() {
    if (!closed) {
      holder.fail();
    }
  }

  @Override
  public void close() {
    closed = true;
  }
}
