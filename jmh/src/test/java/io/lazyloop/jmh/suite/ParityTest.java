package io.lazyloop.jmh.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.jmh.parity.Program;
import io.lazyloop.testkit.Rounds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class ParityTest {
  @ParameterizedTest
  @CsvSource({"10, 10, 13, true", "10, 10, 11, false", "10, 12, 13, false", "12, 10, 13, false"})
  void aProgramIsWorseOnlyIfItLosesToBoth(
      double stock, double empty, double lazyloop, boolean worse) {
    var millis = Map.of(Peer.STOCK, stock, Peer.EMPTY_AGENT, empty, Peer.LAZYLOOP, lazyloop);
    assertThat(Parity.isWorse(Rounds.play(List.copyOf(millis.keySet()), 1, millis::get)))
        .isEqualTo(worse);
  }

  @Test
  void aJvmThatFailsFailsTheSuite(@TempDir Path folder) throws IOException {
    String broken = Files.createFile(folder.resolve("broken.jar")).toString();
    assertThat(new CommandLine(new Parity()).execute("--agent", broken, "servers.cold")).isOne();
  }

  @Test
  void namesAreUnique() {
    assertThat(Program.all()).extracting(Program::name).doesNotHaveDuplicates();
  }
}
