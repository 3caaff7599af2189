package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.lazyloop.testkit.load.Load;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ClientsTest {
  private final AtomicInteger seen = new AtomicInteger();

  @Test
  void reconnectsWhenToldToAndCountsEachRequestAfterAFailureAsAnError() throws IOException {
    Answers answers =
        run(
            Load.paced(3, 100),
            call -> {
              try (call) {
                call.getResponseHeaders().set("Connection", "close");
                call.sendResponseHeaders(seen.incrementAndGet() <= 7 ? 200 : 503, 3);
                call.getResponseBody().write(new byte[3]);
              }
            });

    assertThat(answers.count()).isEqualTo(7);
    assertThat(answers.errors()).isEqualTo(93);
  }

  /** Slow answers wait for the 80th request, which never came if one of them held up the rest. */
  @Test
  void slowRequestsHoldUpNoOtherAndAreTimedApart() throws IOException {
    var mostHaveCome = new CompletableFuture<Void>();
    Answers answers =
        run(
            new Load(40, 64, 200, true, false, 20),
            call -> {
              try (call) {
                if (seen.incrementAndGet() == 80) {
                  mostHaveCome.complete(null);
                } else if (call.getRequestURI().getPath().equals("/slow")) {
                  mostHaveCome.join();
                }
                // Without a length, the answer comes in chunks.
                call.sendResponseHeaders(200, 0);
                call.getResponseBody().write(new byte[10_000]);
              }
            });

    assertThat(answers.errors()).isZero();
    assertThat(answers.count()).isEqualTo(seen.get()).isBetween(150L, 250L);
    assertThat(answers.slowP99Millis()).isGreaterThan(100);
  }

  private static Answers run(Load load, HttpHandler handler) throws IOException {
    var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", handler);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.start();
    try {
      return Clients.run(
          () -> new HttpConnection(server.getAddress().getPort()), "/", "/slow", load, 1);
    } finally {
      server.stop(0);
    }
  }
}
