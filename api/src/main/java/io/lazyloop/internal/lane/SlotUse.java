package io.lazyloop.internal.lane;

/**
 * The slots of a lane or a group at one instant, and how the work in them has ended so far.
 *
 * @param completedInBand the completions of the band that was asked for, or of all if none was
 */
public record SlotUse(int limit, int running, long completed, long completedInBand, long failed) {}
