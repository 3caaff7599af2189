package io.lazyloop;

/**
 * A lane at one instant. The {@code long} counts only grow. Once the lane is idle, {@code accepted}
 * equals {@code completed + failed + cancelled + expired}.
 *
 * @param name the lane's name
 * @param limit its slots
 * @param queueCapacity the size of its delay queue
 * @param quotas the bands' shares of that queue
 * @param running slots in use
 * @param queued work in the delay queue
 * @param waiting callers that wait for room
 * @param accepted work let in, follow-ups and inline passes included
 * @param delayed accepted work that found no slot free
 * @param completed work that ran and returned
 * @param failed work that ran and threw, overran the time limit, or was marked with {@link
 *     Slot#fail}
 * @param cancelled work that its caller or a forced shutdown removed before it started
 * @param expired work whose deadline, or time to enter, passed before it started
 * @param rejected posts that were turned away, or gave up waiting
 * @param fullPosts posts that met a full queue, whether or not they then waited
 * @param lowQuotaPosts posts that met the low quota in a queue that was not full
 * @param mediumQuotaPosts posts that met the quota of low and medium together
 * @param emptyPolls times that work ended and nothing was waiting for its slot
 */
public record LaneStats(
    String name,
    int limit,
    int queueCapacity,
    Quotas quotas,
    int running,
    int queued,
    int waiting,
    long accepted,
    long delayed,
    long completed,
    long failed,
    long cancelled,
    long expired,
    long rejected,
    long fullPosts,
    long lowQuotaPosts,
    long mediumQuotaPosts,
    long emptyPolls) {

  /** {@return posts that met either quota} */
  public long quotaPosts() {
    return lowQuotaPosts + mediumQuotaPosts;
  }
}
