package io.lazyloop.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.Lane;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jctools.queues.MessagePassingQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** JMX without the agent, and without Micrometer. The programs mostly wait, so all run at once. */
class LibraryBeanTest {
  private static Process lateServer;
  private static Process bareRuntime;
  private static Process undeployed;

  @BeforeAll
  static void startAll() throws Exception {
    lateServer = start(JmxPrograms.LateServer.class);
    bareRuntime = start(JmxPrograms.BareRuntime.class, "--limit-modules=java.base");
    undeployed = start(JmxPrograms.Undeployed.class);
  }

  @AfterAll
  static void stopAll() {
    List.of(lateServer, bareRuntime, undeployed).forEach(Process::destroyForcibly);
  }

  @Test
  void theBeanWaitsForTheApplicationsServerAndGoesWithTheLastMember() throws Exception {
    assertThat(outputOf(lateServer))
        .containsExactly(
            "servers 0",
            "manager Manager",
            "in another server false",
            "attributes 4",
            "lanes true",
            "groups true",
            "pools true",
            "connections true");
  }

  @Test
  void aRuntimeWithoutJmxRunsLanesAndGetsNoThread() throws Exception {
    assertThat(outputOf(bareRuntime)).containsExactly("ran", "thread false");
  }

  @Test
  void eachCopyHasABeanThatDoesNotKeepItLoaded() throws Exception {
    assertThat(outputOf(undeployed))
        .containsExactlyInAnyOrder(
            "io.lazyloop:type=Library 1", "io.lazyloop:type=Library,copy=2 1");
  }

  private static Process start(Class<?> main, String... options) throws Exception {
    List<String> path = new ArrayList<>();
    for (Class<?> type : List.of(main, Lane.class, MessagePassingQueue.class)) {
      path.add(
          Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString());
    }
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(options));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of("-cp", String.join(File.pathSeparator, path), main.getName()));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    return builder.start();
  }

  private static List<String> outputOf(Process program) throws Exception {
    boolean ended = program.waitFor(45, TimeUnit.SECONDS);
    program.toHandle().destroyForcibly();
    List<String> output = program.inputReader().readAllLines();
    assertThat(ended && program.exitValue() == 0).as("it ended well: %s", output).isTrue();
    return output;
  }
}
