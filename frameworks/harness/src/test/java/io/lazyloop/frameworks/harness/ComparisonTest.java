package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.Rounds;
import java.util.List;
import org.junit.jupiter.api.Test;

class ComparisonTest {
  @Test
  void takesRatiosWithinEachRound() {
    var stock = List.of(10, 20, 90).iterator();
    var other = List.of(5, 40, 30).iterator();
    List<String> peers = List.of("stock", "other");
    Rounds<String, WrkRun> rounds =
        Rounds.play(
            peers,
            3,
            peer ->
                peer.equals("stock")
                    ? new WrkRun(100, stock.next(), 1, 4, 0)
                    : new WrkRun(200, other.next(), 1, 5, 1));
    Comparison comparison = new Comparison(peers, rounds);

    // The ratio of the medians would be 0.67.
    assertThat(comparison.table())
        .contains("| other | 200 | 30.0 | 2.00 (0.50 to 3.00) | 1.00 | 5.00 | 1.25 | 3 |");
    assertThat(comparison.errors()).isEqualTo(3);
  }
}
