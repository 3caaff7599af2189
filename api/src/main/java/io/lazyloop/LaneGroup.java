package io.lazyloop;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.Checks;
import io.lazyloop.internal.lane.Dispatcher;

/**
 * Slots that several lanes share, such as the connections of one database. A lane joins with {@link
 * LaneBuilder#group}, and its work then needs both one of the lane's slots and one of the group's.
 * Any lane may take a slot that is free; when work is waiting, the policy decides.
 *
 * <p>A group owns no threads and needs no closing.
 */
public final class LaneGroup {
  final Dispatcher dispatcher;

  /**
   * Makes a group that admits by {@linkplain AdmissionPolicy#deficitRoundRobin deficit round
   * robin}.
   *
   * @param limit how much work may run at once in all its lanes together; at least 1
   */
  public LaneGroup(int limit) {
    this(limit, AdmissionPolicy.deficitRoundRobin());
  }

  /**
   * Makes a group with a policy of its own.
   *
   * @param limit how much work may run at once in all its lanes together; at least 1
   * @param policy who gets the next slot
   */
  public LaneGroup(int limit, AdmissionPolicy policy) {
    dispatcher =
        new Dispatcher(Checks.atLeast(1, limit, "limit"), requireNonNull(policy, "policy"));
  }

  /**
   * Names the group in metrics. Without a name of its own it has that of its first lane.
   *
   * @param name not blank
   * @return this group
   */
  public LaneGroup named(String name) {
    dispatcher.setName(Checks.notBlank(name, "a group's name"));
    return this;
  }

  /** {@return the limit and the counts, all taken at one instant} */
  public Stats stats() {
    return dispatcher.stats();
  }

  /**
   * Changes the limit. Work that already has a slot keeps it.
   *
   * @param limit at least 1
   */
  public void setLimit(int limit) {
    dispatcher.setLimit(Checks.atLeast(1, limit, "limit"));
  }

  /**
   * A group at one instant. The {@code long} counts only grow, and leave out follow-ups.
   *
   * @param name the group's name
   * @param limit its slots
   * @param lanes its lanes that have not terminated
   * @param running slots in use
   * @param queued work in the queues of those lanes that lack only a slot of the group
   * @param completed work that ran and returned
   * @param failed work that ran and failed
   */
  public record Stats(
      String name, int limit, int lanes, int running, int queued, long completed, long failed) {}
}
