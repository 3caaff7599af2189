package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildJvm;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * LMDB's write transactions belong to an OS thread, so no call inside one may leave that thread.
 */
@Timeout(120)
@EnabledOnOs(OS.LINUX)
class LmdbIT extends UnderAgent {
  @Test
  void transactionsOutlastSyncsLookUpsAndPipes() throws IOException {
    ChildJvm jvm =
        ChildJvm.shortLived()
            .flags(AGENT + ",stall-report=off")
            .flags("--add-opens=java.base/java.nio=ALL-UNNAMED")
            .flags("--add-opens=java.base/sun.nio.ch=ALL-UNNAMED");
    String output =
        rig.runIn(rig.folder(), Duration.ofMinutes(1), Program.main(jvm, "LmdbProgram", 50), "");

    assertThat(output)
        .containsPattern("Result: ([1-9]\\d*) bytes stored, \\1 in the journal")
        .doesNotContain("lazyloop: ", "Exception in thread");
  }
}
