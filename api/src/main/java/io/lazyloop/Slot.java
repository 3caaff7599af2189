package io.lazyloop;

/**
 * One of a lane's slots. That of {@link Entrance#enterAsync} belongs to whoever has it. Any other
 * belongs to the thread that entered: if a task of a lane or an offload pool leaves it open, it is
 * closed when the task ends, counted as failed, and reported to the uncaught-exception handler.
 */
public interface Slot extends AutoCloseable {
  /**
   * Makes the work count as failed, not as completed, once it ends. The slot stays held. Where the
   * thread passed at once because it held a slot already, this marks the task or the outer pass
   * that holds it. After {@link #close} it does nothing.
   */
  void fail();

  /**
   * Gives the slot back. Further calls do nothing.
   *
   * @throws WrongThreadException if the slot belongs to another thread
   */
  @Override
  void close();
}
