package io.lazyloop;

/** A lane's slot, held by the thread that called {@link Entrance#enter()}. */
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
   * @throws WrongThreadException if the caller is not the thread that entered
   */
  @Override
  void close();
}
