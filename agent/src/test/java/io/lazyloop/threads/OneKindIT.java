package io.lazyloop.threads;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildJvm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A converted thread answers as a platform thread does, whichever option has converted it. */
class OneKindIT {
  private static String onStock;

  @BeforeAll
  static void runOnStock() throws Exception {
    onStock = run();
    assertThat(onStock)
        .contains("itself [true, true, true, true, true, true, true]", "lock's owner true")
        .contains("Unsafe.park LockSupport.park SelfPortrait.", "own scheduler ran 10")
        .contains("green: false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"io-threads=auto", "threads=all", "io-threads=auto,backend=jdk"})
  void showsWhatItDoesOnStock(String options) throws Exception {
    assertThat(run("-javaagent:target/lazyloop.jar=strict=true," + options, "-Xverify:all"))
        .isEqualTo(onStock.replace("green: false", "green: true"));
  }

  /** A class from an AOT cache also comes before the agent. */
  @Test
  void classesThatCameBeforeTheAgentSeeTheSame(@TempDir Path folder) throws Exception {
    String earlier = "-javaagent:" + Retransformer.jar(folder) + "=" + SelfPortrait.class.getName();
    // A test's JVM may use native code, which the agent must assume of an earlier class.
    String noNativeCode = "-Dlazyloop.internal.ignoreNativeCode=true";
    assertThat(run(earlier, noNativeCode, "-javaagent:target/lazyloop.jar=strict=true"))
        .isEqualTo(onStock.replace("green: false", "green: true"));
  }

  private static String run(String... agent) throws Exception {
    List<String> flags = new ArrayList<>(List.of(agent));
    flags.add(OwnScheduler.JVM_FLAG);
    return ChildJvm.run(flags, SelfPortrait.class).succeeded();
  }
}
