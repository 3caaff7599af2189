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

    assertKind(server, "http-nio-.*-Poller", green);
    assertStopsCleanly(server);
  }

  @Test
  void springsClientIsGreenAndHikarisAdderIsNot() throws Exception {
    Server server =
        start(Application.SPRING_BOOT, AGENT, start(Store.POSTGRESQL), Backend.HTTP.start(rig));

    get(server, "/quotes/0");
    assertServesItems(server);

    assertKind(server, ".*-SelectorManager", true);
    assertKind(server, ".*:connection-adder", false);
    assertStopsCleanly(server);
  }

  @ParameterizedTest
  @CsvSource({
    "io-threads=auto,                jetty.queued=true, true",
    "io-threads=auto,                workers=platform,  false",
    "threads=all:-org.eclipse.jetty, jetty.queued=true, false",
  })
  void jettysPoolIsGreenOnlyBesideVirtualThreads(String option, String property, boolean green)
      throws Exception {
    Server server = start(Application.JETTY, AGENT + "," + option, "-D" + property);

    Stampede.slowest(server, "/hello/0", 1);

    assertKind(server, "qtp\\d+-\\d+", green);
    assertStopsCleanly(server);
  }

  @ParameterizedTest
  @CsvSource({"io-threads=auto, false", "threads=io.grpc.netty, true"})
  void nettysNioLoopsAreGreenOnlyOnRequest(String option, boolean green) throws Exception {
    Server server =
        start(
            Application.GRPC,
            AGENT + "," + option,
            "-Dio.grpc.netty.shaded.io.netty.transport.noNative=true",
            "-Dworkers=virtual");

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
