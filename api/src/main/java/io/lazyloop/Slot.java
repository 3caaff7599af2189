package io.lazyloop;

/** A lane's slot, held by the thread that called {@link Entrance#enter()}. */
public interface Slot extends AutoCloseable {
  /**
   * Gives the slot back. Further calls do nothing.
   *
   * @throws WrongThreadException if the caller is not the thread that entered
   */
  @Override
  void close();
}
