package io.lazyloop.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Outcome;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.Mockito;

/** The {@code threads} option, in child JVMs under the packaged agent. */
class PlatformThreadsIT {
  private static final String AGENT = "-javaagent:target/lazyloop.jar=strict=true";
  private static final String ALL = AGENT + ",threads=all";
  private static final String OTHER = Kinds.Other.class.getName();

  @TempDir static Path folder;

  /** Holds {@link Maker}, and names {@link Retransformer} as its agent. */
  private static Path jar;

  private static String stockTraits;

  @BeforeAll
  static void prepare() throws Exception {
    jar = Retransformer.jar(folder);
    stockTraits = ChildJvm.run(List.of(), Traits.class).succeeded();
  }

  @Test
  void threadsShowWhatTheyDoOnStock() throws Exception {
    assertThat(stockTraits)
        .contains("child daemon=false priority=7", "group's handler c", "copies 1", "pool 3 17");
    assertSameAsStock(List.of(ALL, "-Xverify:all"), Traits.class);
  }

  @Test
  void anotherAgentCanTransformTheSameClassesInEitherOrder() throws Exception {
    assertSameAsStock(List.of(ALL, "-javaagent:" + jar), Retransformer.class);
    assertSameAsStock(List.of("-javaagent:" + jar, ALL), Retransformer.class);
  }

  private static void assertSameAsStock(List<String> flags, Class<?> main) throws Exception {
    assertThat(ChildJvm.run(flags, main).succeeded())
        .contains("green: true")
        .isEqualTo(stockTraits.replace("green: false", "green: true"));
  }

  @Test
  void allCoversEveryWayButTheDocumentedOnes() throws Exception {
    List<String> kinds = kinds("all");
    assertThat(kinds).hasSize(20);
    assertThat(only("platform: ", kinds)).containsExactly("large stack", "fork-join");
  }

  @Test
  void subclassesCanBeKeptOnThePlatform() throws Exception {
    assertThat(only("platform: ", kinds("all:-subclasses")))
        .containsExactly("subclass", "large stack", "fork-join");
  }

  @Test
  void nettysLoopsStayOnceItHasANativeOne() throws Exception {
    assertThat(ChildJvm.run(List.of(ALL), NettyStandIn.class).succeeded().lines())
        .containsExactly(
            "green: loop without a native transport",
            "EpollEventArray",
            "platform: loop",
            "green: thread that a loop starts");
  }

  @Test
  void aPatternSelectsWhoeverMakesTheThreadOrThePool() throws Exception {
    assertThat(only("green: ", kinds("io.lazyloop.thread:" + OTHER)))
        .containsExactly("other class", "other class's pool");
  }

  @Test
  void theLongestPatternDecides() throws Exception {
    List<String> kinds = kinds("-" + OTHER + ":io.lazyloop.threads.*:-io.lazyloop:all");
    assertThat(only("green: ", kinds)).contains("new", "builder", "cached pool");
    assertThat(only("platform: ", kinds)).contains("other class", "other class's pool");
  }

  private static List<String> kinds(String patterns) throws Exception {
    return ChildJvm.run(List.of(AGENT + ",threads=" + patterns), Kinds.class, jar.toString())
        .succeeded()
        .lines()
        .toList();
  }

  private static List<String> only(String kind, List<String> lines) {
    return lines.stream()
        .filter(line -> line.startsWith(kind))
        .map(line -> line.substring(kind.length()))
        .toList();
  }

  @Test
  void theJvmWaitsForThreadsThatAreNoDaemonsAndThenRunsItsHooks() throws Exception {
    for (List<String> flags : List.of(List.<String>of(), List.of(ALL))) {
      assertThat(ChildJvm.run(flags, Exits.class, "return").succeeded().lines())
          .containsExactly("early", "relay 3", "relay 2", "relay 1", "pool", "hook");
    }
  }

  @Test
  void aGreenThreadCanEndTheJvm() throws Exception {
    Outcome result = ChildJvm.run(List.of(ALL), Exits.class, "exit");
    assertThat(result.output().lines()).containsExactly("early", "exiting", "hook");
    assertThat(result.status()).isEqualTo(3);
  }

  @Test
  void threadsThatStayAreCountedWithTheReason() throws Exception {
    List<String> flags =
        List.of(ALL + ":-subclasses:-" + OTHER, "--add-opens=java.base/java.lang=ALL-UNNAMED");
    assertThat(ChildJvm.run(flags, Census.class).succeeded().lines())
        .contains("GREEN 2", "SUBCLASS 1", "FORK_JOIN 1", "LARGE_STACK 1", "NOT_SELECTED 2")
        .anyMatch(line -> line.matches("JVM [1-9]\\d*"));
  }

  @Test
  void withBothOptionsOffNoneOfTheirClassesLoads() throws Exception {
    assertThat(
            ChildJvm.run(List.of(AGENT + ",io-threads=platform", "-verbose:class"), Traits.class)
                .succeeded())
        .contains("io.lazyloop.agent.engine.Engine")
        .doesNotContain(
            ".connections.", "Rewriter", "Creators", "ThreadPatterns", "LazyloopThreads");
  }

  @Test
  void threadsWorkOnAfterMockitoHasWovenItsCodeIntoTheirClass() throws Exception {
    String mockito =
        Path.of(Mockito.class.getProtectionDomain().getCodeSource().getLocation().toURI())
            .toString();
    List<String> flags = List.of(ALL, "-javaagent:" + mockito, "-Dnet.bytebuddy.experimental=true");
    assertThat(ChildJvm.run(flags, Mocking.class).succeeded().lines())
        .contains("mock: mocked", "pool is green: true");
  }

  /** Each call is well below the stall time, so the watchdog alone would relieve no loop. */
  @Test
  @DisabledOnOs(OS.WINDOWS)
  void shortNativeCallsRunSideBySide() throws Exception {
    assertThat(ChildJvm.run(List.of(ALL + ",loops=2,stall=100ms"), NativeCalls.class).succeeded())
        .contains("overlapped: true");
  }

  @Test
  void aCachedPoolHoldsTenThousandConnectionsOnFewPlatformThreads() throws Exception {
    int connections = 10_000;
    assumeTrue(
        ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system
            && system.getMaxFileDescriptorCount() > connections + 500,
        "too few file descriptors");
    // Two loops, and no relief for the pauses of a loaded machine: those would add carriers.
    List<String> flags = List.of(ALL + ",loops=2,stall=1s");
    var jvm = ChildJvm.shortLived().flags(flags).main(CachedPoolServer.class);
    List<Socket> clients = new ArrayList<>();
    try (ChildProcess server = jvm.errors(ChildProcess.Errors.INHERITED).start()) {
      int port = Integer.parseInt(server.readLine());
      while (clients.size() < connections) {
        clients.add(new Socket(InetAddress.getLoopbackAddress(), port));
        if (clients.size() % 100 == 0) {
          ask(clients.getLast()); // keeps within the smallest usual backlog
        }
      }
      for (Socket client : clients) {
        assertThat(ask(client)).isBetween(1, 49);
      }
    } finally {
      for (Socket client : clients) {
        client.close();
      }
    }
  }

  private static int ask(Socket client) throws Exception {
    client.setSoTimeout(30_000);
    client.getOutputStream().write(1);
    return client.getInputStream().read();
  }
}
