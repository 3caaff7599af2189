package io.lazyloop.metrics;

/**
 * The carriers at about one instant.
 *
 * @param threads all of them: one for each loop, and the spares
 * @param mounted those that run a green thread
 * @param stalled those among them that have no loop, because their green thread runs long or blocks
 * @param longRunnersQueued green threads that are expected to compute for long, and wait until
 *     fewer do
 */
public record CarrierStats(int threads, int mounted, int stalled, int longRunnersQueued) {}
