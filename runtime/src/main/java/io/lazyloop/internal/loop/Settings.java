package io.lazyloop.internal.loop;

/**
 * What a scheduler is started with.
 *
 * @param loops how many loops there are
 * @param maxCarriers how many carriers there may be, but for those under converted threads
 * @param stallNanos how long a slice may keep its loop waiting
 * @param queueCapacity how many tasks a run queue holds before it overflows; a power of two
 */
public record Settings(int loops, int maxCarriers, long stallNanos, int queueCapacity) {
  public static final int DEFAULT_QUEUE_CAPACITY = 1024;

  /** Stock's limit, or enough that each loop can have a spare. */
  public static int defaultMaxCarriers(int loops) {
    return Math.max(256, 3 * loops);
  }
}
