package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A cache's classes, the application's too, are loaded before the agent starts. */
@EnabledOnOs(OS.LINUX)
class AotCacheIT {
  @TempDir Path folder;

  @Test
  @Timeout(180)
  void trainingWritesACacheWithWhichEverythingWorks() throws Exception {
    Path jar = folder.resolve("probes.jar"); // A cache takes no class from a directory.
    ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(
            System.out,
            System.err,
            "-cf",
            jar.toString(),
            "-C",
            "target/test-classes",
            "io/lazyloop/agent");
    Path cache = folder.resolve("app.aot");

    Launch.Ended training =
        Launch.withAgent("threads=all")
            .classPath(jar)
            .flags("-XX:AOTCacheOutput=" + cache)
            .probe("handlersAndThreads");
    assertThat(training.err()).containsOnlyOnce("lazyloop: this is a training run");
    assertThat(cache).as(training.out()).isNotEmptyFile();

    Path log = folder.resolve("classes.log");
    assertThat(
            Launch.withAgent("threads=all,loops=2,strict=true")
                .classPath(jar)
                .flags("-XX:AOTCache=" + cache, "-XX:AOTMode=on", "-Xlog:class+load:file=" + log)
                .probe("handlersAndThreads")
                .quietly())
        .isEqualTo("lazyloop 2 sockets files threads");
    assertThat(Files.readString(log))
        .containsSubsequence(".Probes source: shared objects file", ".Premain ");
  }
}
