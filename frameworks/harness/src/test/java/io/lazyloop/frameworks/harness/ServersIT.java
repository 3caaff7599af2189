package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ServersIT extends UnderAgent {
  @ParameterizedTest
  @EnumSource(names = {"HELIDON", "JETTY", "JDK", "SPRING_BOOT"})
  void servesManyClientsOnTheLoopsAndStops(Application application) throws Exception {
    Server server = start(application, AGENT);

    assertThat(get(server, "/hello/0")).isEqualTo("Hello, world");
    assertEchoes(server, "/echo/0");
    assertStopsCleanly(server);
  }

  @Test
  void httpClientRelaysBodies() throws Exception {
    Server upstream = start(Application.HELIDON, AGENT);
    Server relay =
        start(Application.JDK, AGENT, "-Dclient=jdk-relay", "-Dupstream.port=" + upstream.port());

    assertEchoes(relay, "/call/0");
    assertStopsCleanly(relay);
  }

  @Test
  void theCheckForCarriersFailsWithoutTheAgent() throws Exception {
    Server stock = start(Application.JDK);

    assertThatThrownBy(() -> get(stock, "/hello/0"))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("ForkJoinPool");
  }
}
