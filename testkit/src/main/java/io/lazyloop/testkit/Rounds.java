package io.lazyloop.testkit;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * A comparison in paired rounds. A machine's speed drifts within seconds, so the peers take turns,
 * and the order reverses each round so that none is always last.
 *
 * @param <P> what is compared
 * @param <R> the result of one turn
 */
public final class Rounds<P, R> {
  /** Measures one peer once. */
  public interface Turn<P, R, X extends Exception> {
    R take(P peer) throws X;
  }

  private final Map<P, List<R>> results = new HashMap<>();

  private Rounds() {}

  public static <P, R, X extends Exception> Rounds<P, R> play(
      List<P> peers, int count, Turn<P, R, X> turn) throws X {
    var rounds = new Rounds<P, R>();
    for (int round = 0; round < count; round++) {
      for (P peer : round % 2 == 0 ? peers : peers.reversed()) {
        rounds.results.computeIfAbsent(peer, _ -> new ArrayList<>()).add(turn.take(peer));
      }
    }
    return rounds;
  }

  /** Returns a peer's results, in the order of the rounds. */
  public List<R> of(P peer) {
    return List.copyOf(results.getOrDefault(peer, List.of()));
  }

  public Series series(P peer, ToDoubleFunction<R> figure) {
    return new Series(of(peer).stream().mapToDouble(figure));
  }
}
