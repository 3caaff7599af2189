package io.lazyloop.internal.loop;

/**
 * What a scheduler is started with.
 *
 * @param loops how many loops there are
 * @param stallNanos how long a slice may keep its loop waiting
 * @param queueCapacity how many tasks a run queue holds before it overflows; a power of two
 */
public record Settings(int loops, long stallNanos, int queueCapacity) {}
