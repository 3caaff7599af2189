package io.lazyloop.frameworks.harness;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;

/** The library inside a fat jar is another copy than the agent's, in another class loader. */
class LaneFilterIT extends UnderAgent {
  @Test
  void onlyOneOfTheFatJarsHasTheLibrary() throws Exception {
    assertThat(hasLibrary("shop-lane.jar")).isTrue();
    assertThat(hasLibrary("shop-plain.jar")).isFalse();
  }

  @Test
  void findsTheAgentsLoopsAndQueuesTheRest() throws Exception {
    // Without the agent, the library would count processors.
    int loops = Runtime.getRuntime().availableProcessors() + 1;
    Server server =
        start(
            Application.SPRING_BOOT_WITH_LANE,
            AGENT + ",loops=" + loops,
            "-Dlane.slots-per-loop=1",
            "-Dlane.deadline=30s");

    assertThat(server.output()).contains("Serving " + loops + " at once");
    assertEchoes(server, "/echo/0");
    assertStopsCleanly(server);
  }

  @Test
  void refusesWhileTheOnlySlotIsTakenAndRecovers() throws Exception {
    Server server =
        start(
            Application.SPRING_BOOT_WITH_LANE,
            AGENT + ",loops=1",
            "-Dlane.slots-per-loop=1",
            "-Dlane.deadline=1s");

    try (Socket upload = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      String head = "POST /uploads HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: 1";
      upload.getOutputStream().write((head + "\r\n\r\n").getBytes(US_ASCII));
      var answer = new BufferedReader(new InputStreamReader(upload.getInputStream(), US_ASCII));
      assertThat(answer.readLine()).startsWith("HTTP/1.1 200");

      var refused =
          http.send(
              HttpRequest.newBuilder(server.uri("/hello/0")).build(), BodyHandlers.ofString());
      assertThat(refused.statusCode()).isEqualTo(503);
      assertThat(refused.headers().firstValue("Retry-After")).hasValue("1");
      assertThat(refused.body()).isEqualTo("EXPIRED");

      upload.getOutputStream().write('!');
      assertThat(answer.readAllLines()).contains("!");
    }
    assertThat(get(server, "/hello/0")).isEqualTo("Hello, world");
  }

  private static boolean hasLibrary(String name) throws Exception {
    try (JarFile jar = new JarFile(Checkout.SPRING_BOOT.resolve(name).toFile())) {
      return jar.stream().anyMatch(entry -> entry.getName().startsWith("BOOT-INF/lib/lazyloop-"));
    }
  }
}
