package io.lazyloop.internal.loop;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.sync.Parker;

/** A wait that keeps its core, and so costs neither side a system call. For short timeouts. */
final class Spinner implements Parker {
  private final Machine machine;

  /** Set by any waker, and cleared by the waiter before it looks for work again. */
  private volatile boolean woken;

  Spinner(Machine machine) {
    this.machine = machine;
  }

  @Override
  @NotInlined
  public void await(long timeoutNanos) {
    for (long start = machine.nanoTime(); !woken && machine.nanoTime() - start < timeoutNanos; ) {
      machine.spin();
    }
    woken = false;
  }

  @Override
  public void wake() {
    woken = true;
  }
}
