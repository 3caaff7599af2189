package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ComparisonTest {
  @Test
  void takesRatiosWithinEachRound() {
    Comparison comparison = new Comparison(List.of("stock", "other"));
    double[][] costs = {{10, 5}, {20, 40}, {90, 30}};
    for (double[] round : costs) {
      comparison.add("stock", new Load(100, round[0], 1, 4, 0));
      comparison.add("other", new Load(200, round[1], 1, 5, 1));
    }

    // The ratio of the medians would be 0.67.
    assertThat(comparison.table())
        .contains("| other | 200 | 30.0 | 2.00 (0.50 to 3.00) | 1.00 | 5.00 | 1.25 | 3 |");
    assertThat(comparison.errors()).isEqualTo(3);
  }
}
