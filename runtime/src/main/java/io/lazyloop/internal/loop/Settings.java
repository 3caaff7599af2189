package io.lazyloop.internal.loop;

/**
 * What a scheduler is started with.
 *
 * @param loops how many loops there are
 * @param stallNanos how long a slice may keep its loop waiting
 * @param pacingNanos the period of a loop's {@link Pacing}, or 0 for none
 * @param queueCapacity how many tasks a run queue holds before it overflows; a power of two
 */
public record Settings(int loops, long stallNanos, long pacingNanos, int queueCapacity) {}
