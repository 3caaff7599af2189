package io.lazyloop.internal.sync;

/** A task that can tell whom it runs. Any other is taken to be short. */
public interface Task extends Runnable {
  /** Whether the thread that it runs or wakes would only go on to wait for a compute slot. */
  boolean isLongRunner();

  /** Whether that thread has come through a long slice already. */
  boolean isUnderWay();
}
