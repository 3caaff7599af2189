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
    long emptyPolls) {
  /** Adds another's totals, or with a sign of -1 subtracts them. */
  public Load plus(Load other, int sign, int running) {
    return new Load(
        running,
        completed + sign * other.completed,
        goal + sign * other.goal,
        failed + sign * other.failed,
        fullPosts + sign * other.fullPosts,
        quotaPosts + sign * other.quotaPosts,
        emptyPolls + sign * other.emptyPolls);
  }
}
