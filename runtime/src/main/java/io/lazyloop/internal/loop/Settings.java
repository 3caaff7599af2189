package io.lazyloop.internal.loop;

/**
 * What a scheduler is started with.
 *
 * @param loops how many loops there are
 * @param maxCarriers how many carriers there may be, those of the loops included
 * @param stallNanos how long a slice may keep its loop waiting
 * @param pacingNanos the period of a loop's paced polls, or 0 for none
 * @param queueCapacity how many tasks a run queue holds before it overflows; a power of two
 */
public record Settings(
    int loops, int maxCarriers, long stallNanos, long pacingNanos, int queueCapacity) {}
