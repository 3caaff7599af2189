package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Look-ups in child JVMs that take their names from a private hosts file, and from no server. */
@Behaviour
class NameLookupIT {
  private static final String HOSTS =
      "127.0.0.5 one.test\n127.0.0.6 two.test\n127.0.0.7 two.test\n";

  /** With so few carriers, none can be spared for a look-up in place. */
  static final String NONE_IN_PLACE = "-Djdk.virtualThreadScheduler.maxPoolSize=3";

  @TempDir private Path folder;

  @Test
  void namesResolveOrFailAsTheHostsFileSays() throws Exception {
    run(Ordinary.class);
  }

  @Test
  @AgentOnly
  @EnabledOnOs(OS.LINUX)
  void hundredsOfStalledLookUpsStopNobodyElse() throws Exception {
    run(Stalled.class);
  }

  @Test
  @AgentOnly
  void lookUpsThatWorkersMakeGiveTheSameAnswers() throws Exception {
    run(Ordinary.class, NONE_IN_PLACE);
  }

  @Test
  @AgentOnly
  @OnVirtualThreads
  void quickLookUpsByWorkersDoNotLetAWholeBatchStart() throws Exception {
    run(Batch.class, NONE_IN_PLACE);
  }

  @Test
  @AgentOnly
  void aLookUpEndsThoughItsWorkerRunsOutOfMemory() throws Exception {
    run(EndlessLine.class, NONE_IN_PLACE, "-Xmx32m");
  }

  @Test
  @AgentOnly
  @OnVirtualThreads
  @EnabledOnOs(OS.LINUX)
  void anInterruptedThreadSleepsWhileItWaitsOnItsCarrier() throws Exception {
    run(InterruptedAndPinned.class, NONE_IN_PLACE);
  }

  private void run(Class<?> main, String... more) throws Exception {
    Path hosts = Files.writeString(folder.resolve("hosts"), HOSTS);
    List<String> flags = new ArrayList<>(List.of(more));
    flags.addAll(List.of("-Djdk.net.hosts.file=" + hosts, "-Dsun.net.inetaddr.ttl=0"));
    Run.inChildJvm(flags, main).succeeded();
  }

  private static List<String> resolve(String name) throws UnknownHostException {
    return Stream.of(InetAddress.getAllByName(name)).map(InetAddress::getHostAddress).toList();
  }

  static final class Ordinary {
    public static void main(String[] arguments) throws Exception {
      Task.inParallel(
          50,
          number -> {
            assertThat(resolve("one.test")).containsExactly("127.0.0.5");
            assertThat(resolve("two.test")).containsExactly("127.0.0.6", "127.0.0.7");
            assertThat(InetAddress.ofLiteral("127.0.0.5").getHostName()).isEqualTo("one.test");
            assertThat(InetAddress.ofLiteral("127.0.0.9").getCanonicalHostName())
                .isEqualTo("127.0.0.9");
            String unknown = "unknown" + number + ".test";
            Throwable thrown = catchThrowable(() -> resolve(unknown));
            assertThat(thrown)
                .isExactlyInstanceOf(UnknownHostException.class)
                .hasMessageStartingWith("Unable to resolve host " + unknown);
            assertThat(thrown.getStackTrace())
                .as("the caller's frames")
                .extracting(StackTraceElement::getClassName)
                .contains(Ordinary.class.getName());
          });
      Task.inParallel(
          10,
          _ -> {
            Thread.currentThread().interrupt();
            // The JDK reads a hosts file through a channel, so this look-up may fail.
            Throwable interrupted = catchThrowable(() -> resolve("one.test"));
            assertThat(interrupted == null || interrupted instanceof UnknownHostException)
                .as("%s", interrupted)
                .isTrue();
            assertThat(Thread.interrupted()).isTrue();
          });
    }
  }

  static final class Batch {
    public static void main(String[] arguments) throws Exception {
      Path hosts = Path.of(System.getProperty("jdk.net.hosts.file"));
      int tasks = 400;
      Files.write(
          hosts, IntStream.range(0, tasks).mapToObj("127.0.0.5 %d.test"::formatted).toList());
      // From JDK 26 a wait for a class initialiser lets the next task start, on stock too.
      Task.green(() -> resolve("0.test")).get();
      // A look-up that the machine holds up may count as slow, and let another task start.
      assertThat(Task.mostAtOnce(tasks, number -> resolve(number + ".test"))).isLessThan(tasks / 4);
    }
  }

  static final class EndlessLine {
    public static void main(String[] arguments) throws Exception {
      Path hosts = Path.of(System.getProperty("jdk.net.hosts.file"));
      try (RandomAccessFile file = new RandomAccessFile(hosts.toFile(), "rw")) {
        file.setLength(Runtime.getRuntime().maxMemory());
      }
      assertThatThrownBy(() -> Task.green(() -> resolve("one.test")).get())
          .isInstanceOf(OutOfMemoryError.class);
      Files.writeString(hosts, HOSTS);
      assertThat(Task.green(() -> resolve("one.test")).get()).containsExactly("127.0.0.5");
    }
  }

  static final class InterruptedAndPinned {
    public static void main(String[] arguments) throws Exception {
      Path hosts = Path.of(System.getProperty("jdk.net.hosts.file"));
      Task.green(() -> resolve("one.test")).get();
      Files.delete(hosts);
      Libc.fifo(hosts);
      CompletableFuture<Path> carrier = new CompletableFuture<>();
      Task.Body lookUp =
          () -> {
            carrier.complete(Path.of("/proc/thread-self").toRealPath());
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> resolve("none.test")).isInstanceOf(UnknownHostException.class);
            // Only the carrier's own status ends a pinned wait.
            Object monitor = new Object();
            synchronized (monitor) {
              assertThatThrownBy(monitor::wait).isInstanceOf(InterruptedException.class);
            }
          };
      Task<Void> waiter = Task.go(() -> Pinned.run(lookUp));
      long before = sleepsOf(carrier.get());
      Task.await("the carrier sleeps", () -> sleepsOf(carrier.get()) > before + 60);
      Task.await(
          "the look-up ends",
          () -> {
            new RandomAccessFile(hosts.toFile(), "rw").close();
            return waiter.isDone();
          });
      waiter.get();
    }

    private static long sleepsOf(Path thread) throws IOException {
      try (Stream<String> lines = Files.lines(thread.resolve("status"))) {
        return lines
            .filter(line -> line.startsWith("voluntary_ctxt_switches"))
            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
            .sum();
      }
    }
  }

  static final class Stalled {
    public static void main(String[] arguments) throws Exception {
      Path hosts = Path.of(System.getProperty("jdk.net.hosts.file"));
      assertThat(Task.green(() -> resolve("one.test")).get()).containsExactly("127.0.0.5");
      Path fifo = Libc.fifo(hosts.resolveSibling("fifo"));
      List<Task<Void>> lookUps;
      try (RandomAccessFile _ = new RandomAccessFile(fifo.toFile(), "rw")) {
        Files.move(fifo, hosts, StandardCopyOption.ATOMIC_MOVE);
        CountDownLatch started = new CountDownLatch(300);
        lookUps =
            Task.many(
                300,
                number -> {
                  started.countDown();
                  assertThatThrownBy(() -> resolve(number + ".test"))
                      .isInstanceOf(UnknownHostException.class);
                });
        Task.go(started::await).get();
        Task.go(Loopback::checkServed).get();
        Files.createLink(fifo, hosts);
        Files.move(
            Files.writeString(hosts.resolveSibling("next"), HOSTS),
            hosts,
            StandardCopyOption.ATOMIC_MOVE);
      }
      Task.await(
          "the look-ups end",
          () -> {
            // Frees any look-up that found the FIFO's name but had not yet opened it.
            new RandomAccessFile(fifo.toFile(), "rw").close();
            return lookUps.stream().allMatch(Task::isDone);
          });
      Task.joinAll(lookUps);
      assertThat(Task.green(() -> resolve("one.test")).get()).containsExactly("127.0.0.5");
    }
  }
}
