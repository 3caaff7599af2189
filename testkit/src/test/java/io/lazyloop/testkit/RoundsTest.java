package io.lazyloop.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class RoundsTest {
  @Test
  void theOrderReversesEachRound() {
    var clock = new AtomicInteger();
    Rounds<String, Integer> rounds =
        Rounds.play(List.of("a", "b"), 3, _ -> clock.incrementAndGet());
    assertThat(rounds.of("a")).containsExactly(1, 4, 5);
    assertThat(rounds.of("b")).containsExactly(2, 3, 6);
  }

  @Test
  void ratiosAreTakenWithinEachRound() {
    Series ratios = series(10, 20, 90).dividedBy(series(5, 40, 30));
    // The ratio of the medians would be 0.67.
    assertThat(List.of(ratios.min(), ratios.median(), ratios.max())).containsExactly(0.5, 2.0, 3.0);
    assertThat(series(0).dividedBy(series(0)).median()).isOne();
  }

  @Test
  void anEvenCountHasItsMedianBetweenTwo() {
    assertThat(series(9, 1, 3, 5).median()).isEqualTo(4);
    assertThat(series(9, 1, 3, 5).spread()).isOne();
  }

  private static Series series(double... values) {
    return new Series(DoubleStream.of(values));
  }
}
