package io.lazyloop.bridge;

/**
 * Edge-triggered readiness for many descriptors: the contract that every backend keeps.
 *
 * <p>Any thread may call {@link #add}, {@link #remove} and {@link #wake} at any time. Only one
 * thread at a time may call {@link #poll} and read its events. No method takes a lock.
 */
public interface Poller extends AutoCloseable {
  /** A read may now make progress. */
  int READABLE = 1;

  /** A write or a connect may now make progress. */
  int WRITABLE = 2;

  /**
   * End of stream, an error or urgent data: a short read no longer proves that nothing is left.
   * Comes with the directions that it affects. A backend that cannot see urgent data or a
   * half-close sets it with every {@link #READABLE}.
   */
  int EXCEPTIONAL = 4;

  /** With more events in a poll, a socket leaves the processor's cache before its reply is sent. */
  int MAX_EVENTS = 64;

  /** The timeout of a poll that ends only for an event or a wake-up. */
  long FOREVER = Long.MAX_VALUE;

  /**
   * Watches both directions of a descriptor, or changes the generation of one that is watched. A
   * direction that is ready now is reported, and after that once for each new edge.
   *
   * @param generation given back with each event, to tell it from one for an earlier use of the
   *     number
   * @return 0, or the negated {@code errno}
   */
  int add(int fd, int generation);

  /** Stops watching a descriptor, if it is watched. Events already collected stay readable. */
  void remove(int fd);

  /**
   * Collects events, and replaces those of the last poll. A descriptor may appear more than once.
   *
   * @param timeoutNanos 0 to return at once, {@link #FOREVER}, or the longest wait. A long one may
   *     end a little early, so that the next can end on time.
   * @return the number of events; 0 after a timeout, a wake-up or a signal
   */
  int poll(long timeoutNanos);

  /** The descriptor of a collected event. */
  int fd(int event);

  /** The generation that the descriptor of a collected event was added with. */
  int generation(int event);

  /**
   * The {@link #READABLE}, {@link #WRITABLE} and {@link #EXCEPTIONAL} bits of a collected event.
   */
  int readiness(int event);

  /** Ends the current poll, or else the next. Calls before that poll returns count as one. */
  void wake();

  /** Frees the kernel's resources. No other call may run beside it or after it. */
  @Override
  void close();
}
