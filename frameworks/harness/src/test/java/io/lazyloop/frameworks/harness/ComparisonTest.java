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
    Rounds<String, Turn> rounds =
        Rounds.play(
            peers,
            3,
            peer ->
                peer.equals("stock")
                    ? new Turn(new Answers(100, 100, 1, 4, 0), stock.next(), 0)
                    : new Turn(new Answers(200, 200, 1, 5, 1), other.next(), 0.02));
    Comparison comparison = new Comparison(peers, rounds);

    // The ratio of the medians would be 0.67.
    assertThat(comparison.table())
        .contains("| other | 200 | 30.0 | 2.00 (0.50 to 3.00) | 1.00 | 5.00 | 1.25 | 3 | 2% |");
    assertThat(comparison.summary("other")).isEqualTo(" 20.0, 30.0 | 2.00 (0.50 to 3.00) | 1.25 |");
    assertThat(comparison.errors()).isEqualTo(3);
  }
}
