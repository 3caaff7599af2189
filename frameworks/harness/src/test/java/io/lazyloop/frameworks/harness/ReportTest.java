package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  @TempDir Path folder;

  @Test
  void runsAddUpCellByCellAndEveryTableOfStacksHasThePeakRate() throws IOException {
    new Report(folder).add("b", "lazyloop", Map.of(Column.PEAK_RATIO, "old", Column.FLAT_P99, "1"));
    new Report(folder).add("a", "lazyloop", Map.of(Column.LIGHT_P99, "2"));
    new Report(folder).add("b", "lazyloop", Map.of(Column.PEAK_RATIO, "new", Column.SLOW_P99, "3"));

    assertThat(new Report(folder).render())
        .endsWith(
            """
            ### Stacks

            | Scenario | Peer | Peak ratio | Flat out: p99 ratio | Light: p99 ratio |
            | --- | --- | --- | --- | --- |
            | a | lazyloop |  |  | 2 |
            | b | lazyloop | new | 1 |  |

            ### Quick requests beside slow ones

            | Scenario | Peer | Peak ratio | Slow p99, ms |
            | --- | --- | --- | --- |
            | b | lazyloop | new | 3 |
            """);
  }

  @Test
  void anEmptyFolderGivesNoTablesToPublish() {
    assertThatIOException()
        .isThrownBy(new Report(folder)::render)
        .withMessageContaining("no results");
  }
}
