package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class PacedLoadTest {
  @Test
  void reconnectsWhenToldToAndCountsEachRequestAfterAFailureAsAnError() throws IOException {
    AtomicInteger seen = new AtomicInteger();
    var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        call -> {
          try (call) {
            call.getResponseHeaders().set("Connection", "close");
            call.sendResponseHeaders(seen.incrementAndGet() <= 7 ? 200 : 503, 3);
            call.getResponseBody().write(new byte[3]);
          }
        });
    server.start();
    try {
      Answers answers = PacedLoad.run(server.getAddress().getPort(), "/", 3, 100, 1);

      assertThat(answers.count()).isEqualTo(7);
      assertThat(answers.errors()).isEqualTo(93);
    } finally {
      server.stop(0);
    }
  }
}
