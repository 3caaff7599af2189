package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Programs that were written for platform threads do the same work with {@code threads=all}. */
@Timeout(240)
class ProgramsIT extends UnderAgent {
  private static final int MESSAGES = 100;

  @Test
  void kafka() throws IOException {
    assertThat(threadsOf(Program.KAFKA))
        .anyMatch(green("data-plane-kafka-network-thread-.*"))
        .anyMatch(green("data-plane-kafka-request-handler-.*"))
        .anyMatch(green("kafka-admin-client-thread.*"));
  }

  @Test
  void zooKeeper() throws IOException {
    assertThat(threadsOf(Program.ZOOKEEPER))
        .anyMatch(green("NIOServerCxnFactory.SelectorThread-0"))
        .anyMatch(green("SyncThread:0"));
  }

  @Test
  void grpcOnNio() throws IOException {
    assertThat(threadsOf(Program.GRPC_NIO))
        .anyMatch(green("grpc-nio-worker-ELG-.*"))
        .anyMatch(green("grpc-default-executor-.*"));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void grpcKeepsItsNativeLoopsOnThePlatform() throws IOException {
    assertThat(threadsOf(Program.GRPC_EPOLL))
        .anyMatch(line -> line.contains("\"grpc-default-worker-ELG-"))
        .noneMatch(green("grpc-default-worker-ELG-.*"))
        .filteredOn(line -> line.contains("\"grpc-default-executor-"))
        .isNotEmpty()
        .allMatch(green(".*"));
  }

  @Test
  void mavenBuildsTheSameJars() throws IOException {
    Path events = rig.folder().resolve("threads.jfr");
    assertSameAsOnStock(
        Program.MAVEN,
        5,
        "-XX:StartFlightRecording:settings=none,+jdk.VirtualThreadEnd#enabled=true,filename="
            + events);

    assertThat(RecordingFile.readAllEvents(events))
        .anyMatch(ended -> ended.getThread().getJavaName().matches("(?i).*builder.*"));
  }

  /** Runs the program, and returns the head of each thread's entry in a dump from its end. */
  private List<String> threadsOf(Program program) throws IOException {
    Path dump = rig.folder().resolve("threads.txt");
    assertSameAsOnStock(program, MESSAGES, "-Dthread.dump=" + dump);
    return Files.readAllLines(dump).stream().filter(line -> line.startsWith("#")).toList();
  }

  private void assertSameAsOnStock(Program program, int size, String option) throws IOException {
    List<String> options = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    Program.Run stock = program.run(rig, size, options);
    options.addAll(List.of(AGENT + ",threads=all,stall-report=off", option));
    Program.Run green = program.run(rig, size, options);

    assertThat(green.result()).isEqualTo(stock.result());
    assertThat(green.output()).doesNotContain("lazyloop: ", "Exception in thread");
  }

  private static Predicate<String> green(String name) {
    return line -> line.matches("#\\d+ \"" + name + "\" virtual .*");
  }
}
