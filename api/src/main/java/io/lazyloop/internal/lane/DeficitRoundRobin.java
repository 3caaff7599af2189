package io.lazyloop.internal.lane;

import io.lazyloop.AdmissionPolicy;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/** See {@link AdmissionPolicy#deficitRoundRobin()}. The group's lock guards all fields. */
public final class DeficitRoundRobin implements AdmissionPolicy {
  private static final class Account {
    long credit;
    long paidUpToRound;
  }

  // The keys are weak, because a policy is not told when a lane goes away.
  private final Map<Candidate, Account> accounts = new WeakHashMap<>();
  private long round = 1;
  private long turnIndex = -1;
  private Account turn = new Account();

  @Override
  public Candidate choose(List<Candidate> candidates) {
    int position = firstFrom(candidates, turn.credit > 0 ? turnIndex : turnIndex + 1);
    if (position == candidates.size()) {
      position = 0;
      round++;
    }
    Candidate lane = candidates.get(position);
    if (lane.index() != turnIndex || turn.credit == 0) {
      beginTurn(lane);
    }
    turn.credit--;
    return lane;
  }

  /**
   * Credits the lane for every round since its last turn, so that a round need not visit the lanes
   * that have no work.
   */
  private void beginTurn(Candidate lane) {
    turnIndex = lane.index();
    turn = accounts.computeIfAbsent(lane, _ -> new Account());
    long rounds = Math.min(round - turn.paidUpToRound, lane.burst());
    turn.credit = Math.min(lane.burst(), turn.credit + rounds * lane.quantum());
    turn.paidUpToRound = round;
  }

  private static int firstFrom(List<Candidate> candidates, long index) {
    int position = 0;
    while (position < candidates.size() && candidates.get(position).index() < index) {
      position++;
    }
    return position;
  }
}
