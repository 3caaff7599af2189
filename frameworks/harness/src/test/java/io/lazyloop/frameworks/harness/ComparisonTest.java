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
                    ? new Turn(new Answers(100, 100, 1, 4, 0, 0), stock.next(), 0)
                    : new Turn(new Answers(200, 200, 1, 5, 0, 1), other.next(), 0.02));
    Comparison comparison = new Comparison(Pressure.FLAT, peers, rounds);

    // The ratio of the medians would be 0.67.
    assertThat(comparison.table())
        .contains(
            "| other | 200 | 2.00 (2.00 to 2.00) | 30.0 | 2.00 (0.50 to 3.00) | 1.00 | 5.00 | 1.25 (1.25 to 1.25) | 3 | 2% |");
    assertThat(comparison.summary("other"))
        .containsEntry(Column.PEAK_RATE, "100 / 200")
        .containsEntry(Column.FLAT_CPU, "20.0 / 30.0")
        .containsEntry(Column.FLAT_CHEAPER, "2.00 (0.50 to 3.00)");
    assertThat(comparison.errors()).isEqualTo(3);
  }
}
