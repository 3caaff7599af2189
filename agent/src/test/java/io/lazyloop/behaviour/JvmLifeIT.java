package io.lazyloop.behaviour;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.Outcome;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A JVM starts silently, rests when idle, and exits although virtual threads are blocked. */
@Behaviour
class JvmLifeIT {
  @ParameterizedTest
  @CsvSource({"return, 0", "exit, 3"})
  void theJvmEndsAndItsHooksStillDoIo(String how, int status, @TempDir Path folder)
      throws Exception {
    assertThat(Run.inChildJvm(List.of(), Exit.class, how, folder.resolve("file").toString()))
        .isEqualTo(new Outcome(status, "the hook ran", ""));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void unreadDataEndsAndResetsWakeNoThreadOfAnIdleJvm() throws Exception {
    Run.inChildJvm(List.of(), Idle.class).succeeded();
  }

  static final class Exit {
    public static void main(String[] arguments) throws Exception {
      Link link = Transport.SOCKET.connect();
      Task.green(link.near()::readLoneByte).blocked();
      Task.go(() -> Thread.sleep(Long.MAX_VALUE)).blocked();
      // Nobody writes to the child's standard input.
      Task.green(System.in::read);
      Runtime.getRuntime()
          .addShutdownHook(
              Run.threadsUnderTest()
                  .unstarted(
                      new FutureTask<>(
                          () -> {
                            Path file =
                                Files.writeString(
                                    Path.of(arguments[1]), "the hook ran", CREATE, DSYNC);
                            Loopback.checkServed();
                            System.out.print(Files.readString(file));
                            return link;
                          })));
      if (arguments[0].equals("exit")) {
        Task.go(() -> System.exit(3)).get();
      }
    }
  }

  static final class Idle {
    public static void main(String[] arguments) throws Exception {
      List<Link> links = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        links.add(Transport.SOCKET.connect().afterShortRead());
      }
      links.get(0).far().writeByte(1);
      links.get(1).far().close();
      links.get(2).far().reset();
      Task.green(links.get(3).near()::readLoneByte).blocked();
      Task.go(() -> Thread.sleep(3_600_000)).blocked();
      Task.await(
          "no thread but the JVM's own runs for 150 ms",
          () -> {
            Map<Long, Long> before = cpuNanosOfOthers();
            Thread.sleep(150);
            return cpuNanosOfOthers().equals(before);
          });
      for (Link link : links) {
        link.close();
      }
    }

    private static Map<Long, Long> cpuNanosOfOthers() {
      var threads = ManagementFactory.getThreadMXBean();
      return Arrays.stream(threads.getAllThreadIds())
          .filter(id -> id != Thread.currentThread().threadId())
          .boxed()
          .collect(Collectors.toMap(id -> id, threads::getThreadCpuTime));
    }
  }
}
