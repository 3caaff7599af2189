package io.lazyloop.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Test;

class DelayIT {
  /**
   * The figures are those of a thread for a connection, of its child, of the first again after its
   * child has woken it, of a thread started from outside, and of the histogram's highest bucket.
   */
  @Test
  void eachKindOfThreadKnowsHowLongItsWorkHasWaited() throws Exception {
    List<String> flags = List.of(Commands.agent("loops=1,stall=10s"));
    List<String> lines = ChildJvm.run(flags, DelayPrograms.class).succeeded().lines().toList();

    assertThat(lines.getFirst().split(" "))
        .hasSize(5)
        .allSatisfy(
            millis ->
                assertThat(Long.parseLong(millis))
                    .isBetween(DelayPrograms.HELD_MILLIS - 1L, 60_000L));
    assertThat(lines.getLast()).as("a platform thread").isEqualTo("0");
  }
}
