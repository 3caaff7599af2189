package io.lazyloop;

import io.lazyloop.internal.lane.DeficitRoundRobin;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Decides which lane of a {@link LaneGroup} gets a slot that has come free.
 *
 * <p>The group calls it under its lock, so it may keep state without synchronising, and must be
 * quick, must not block and must not call a lane. If it throws or answers with a stranger, the
 * first candidate gets the slot and the fault goes to the uncaught-exception handler.
 */
@FunctionalInterface
public interface AdmissionPolicy {
  /**
   * Picks the lane that starts one piece of work.
   *
   * @param candidates the lanes that have work waiting and are under their own limit, by {@link
   *     Candidate#index()}; never empty, and valid only during the call
   * @return one of them
   */
  Candidate choose(List<Candidate> candidates);

  /**
   * Lanes take turns. Each round adds a lane's quantum to its credit, up to its burst, and each
   * admission costs one. So busy lanes share in proportion to their quanta, and a lane that has
   * been quiet may catch up by its burst.
   *
   * @return a new policy, for one group
   */
  static AdmissionPolicy deficitRoundRobin() {
    return new DeficitRoundRobin();
  }

  /** {@return the policy that admits work in order of arrival, whatever its lane} */
  static AdmissionPolicy fifo() {
    Comparator<Candidate> byArrival = Comparator.comparingLong(Candidate::nextArrival);
    return candidates -> Collections.min(candidates, byArrival);
  }

  /** {@return the policy that serves the highest rank first, and equal ranks by arrival} */
  static AdmissionPolicy strictPriority() {
    Comparator<Candidate> byRank =
        Comparator.comparingInt(Candidate::rank)
            .reversed()
            .thenComparingLong(Candidate::nextArrival);
    return candidates -> Collections.min(candidates, byRank);
  }

  /** A lane as a policy sees it. The same object stands for the lane in every call. */
  interface Candidate {
    /** {@return the lane's name} */
    String name();

    /** {@return a number that orders the group's lanes by creation} */
    long index();

    /** {@return the lane's {@linkplain LaneBuilder#quantum quantum}} */
    int quantum();

    /** {@return the lane's {@linkplain LaneBuilder#burst burst}} */
    int burst();

    /** {@return the lane's {@linkplain LaneBuilder#rank rank}} */
    int rank();

    /** {@return how many slots the lane holds} */
    int running();

    /** {@return how much work is in the lane's delay queue} */
    int queued();

    /** {@return the group-wide arrival number of the work that the lane would start} */
    long nextArrival();
  }
}
