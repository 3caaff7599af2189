package io.lazyloop.internal;

/**
 * What a lane, a group or a pool is running now, and its totals for work that held a slot.
 *
 * @param goal the completions of the band that was asked for, or all if none was
 */
public record Load(
    int running,
    long completed,
    long goal,
    long failed,
    long fullPosts,
    long quotaPosts,
    long emptyPolls) {}
