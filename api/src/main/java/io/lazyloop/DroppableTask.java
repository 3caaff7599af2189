package io.lazyloop;

/**
 * A task that is told when it will not run. Once a lane has accepted it, the lane calls exactly one
 * of {@link #run} and {@link #dropped}, once. A task that the lane refuses gets neither call.
 */
public interface DroppableTask extends Runnable {
  /**
   * Called on a virtual thread that holds no slot. It may block, for example to send a 503.
   *
   * @param why an expired deadline, a forced shutdown, or a decorator that did not run the task
   */
  void dropped(LaneRejectedException why);
}
