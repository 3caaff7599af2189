package io.lazyloop.jmh.suite;

import java.time.Duration;

/**
 * How long to measure. In a round each peer has one turn.
 *
 * @param rounds the rounds of a workload whose turns are short
 * @param slowRounds the rounds of one whose turns take seconds
 */
record Effort(int rounds, int slowRounds, int maxWarmUpTurns, Duration turn) {
  static final Effort QUICK = new Effort(3, 1, 8, Duration.ofMillis(250));
  static final Effort FULL = new Effort(5, 3, 12, Duration.ofMillis(400));

  Effort withRounds(int count) {
    return new Effort(count, count, maxWarmUpTurns, turn);
  }
}
