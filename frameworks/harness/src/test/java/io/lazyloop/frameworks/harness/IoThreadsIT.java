package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildJvm;
import java.io.File;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rows of the table of libraries' I/O threads that need the real library. */
class IoThreadsIT extends UnderAgent {
  @ParameterizedTest
  @CsvSource({
    "io-threads=auto,     true,  true",
    "io-threads=platform, true,  false",
    "io-threads=auto,     false, false",
    "threads=all,         true,  true",
  })
  void tomcatsPollerIsGreenOnlyBesideVirtualThreads(
      String option, boolean virtualThreads, boolean green) throws Exception {
    Server server =
        start(
            Application.SPRING_BOOT,
            AGENT + "," + option,
            "-Dspring.threads.virtual.enabled=" + virtualThreads);

    Stampede.slowest(server, "/hello/0", 1);

    assertKind(server, ".*-Poller", green);
    assertStopsCleanly(server);
  }

  @Test
  void springsClientAndHikarisAdderAreGreenBesideVirtualThreads() throws Exception {
    Server server =
        start(Application.SPRING_BOOT, AGENT, start(Store.POSTGRESQL), Backend.HTTP.start(rig));

    get(server, "/quotes/0");
    assertServesItems(server);

    assertKind(server, ".*-SelectorManager", true);
    assertKind(server, ".*:connection-adder", true);
    assertStopsCleanly(server);
  }

  @ParameterizedTest
  @CsvSource({"jetty.queued=true, true", "workers=platform, false"})
  void jettysPoolIsGreenOnlyBesideVirtualThreads(String property, boolean green) throws Exception {
    Server server = start(Application.JETTY, AGENT, "-D" + property);

    Stampede.slowest(server, "/hello/0", 1);

    assertKind(server, "qtp\\d+-\\d+", green);
    assertStopsCleanly(server);
  }

  @ParameterizedTest
  @CsvSource({
    "io-threads=auto,                virtual,  true",
    "io-threads=auto,                platform, false",
    "threads=all:-io.grpc.netty,     virtual,  false",
  })
  void nettysNioLoopsAreGreenOnlyBesideVirtualThreads(String option, String workers, boolean green)
      throws Exception {
    Server server =
        start(
            Application.GRPC,
            AGENT + "," + option,
            "-Dio.grpc.netty.shaded.io.netty.transport.noNative=true",
            "-Dworkers=" + workers);

    try (var grpc = new GrpcConnection(server.port())) {
      assertThat(grpc.ask("/hello/0")).isNotEmpty();
    }

    assertKind(server, "grpc-nio-.*", green);
    assertStopsCleanly(server);
  }

  /** The pool adds the thread that it has made to a set, and removes the current thread. */
  @Test
  void jettysPoolForgetsItsEndedThreads() throws Exception {
    ChildJvm jvm =
        ChildJvm.shortLived()
            .flags(AGENT)
            .classPath(
                Checkout.SERVICES + "/*" + File.pathSeparator + Checkout.SERVICES + "/lib/*");

    assertThat(rig.run(jvm.main("io.lazyloop.frameworks.services.JettyPoolProgram"), ""))
        .contains("Ended threads in the pool: 0");
  }
}
