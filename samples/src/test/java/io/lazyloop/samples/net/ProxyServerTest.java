package io.lazyloop.samples.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ProxyServerTest {
  private static final Set<InetSocketAddress> proxyConnections = ConcurrentHashMap.newKeySet();
  private static HttpServer upstream;
  private static RunningSample proxy;

  @BeforeAll
  static void start() throws IOException {
    upstream = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    upstream.createContext("/", ProxyServerTest::answer);
    upstream.start();
    String to = "127.0.0.1:" + upstream.getAddress().getPort();
    proxy = RunningSample.start("proxy", "--to", to, "--connections", "2");
  }

  private static void answer(HttpExchange exchange) throws IOException {
    proxyConnections.add(exchange.getRemoteAddress());
    byte[] body = exchange.getRequestBody().readAllBytes();
    var name = exchange.getRequestHeaders().get("X-Name");
    if (name != null) {
      exchange.getResponseHeaders().put("X-Name", name);
    }
    try (exchange) {
      switch (exchange.getRequestURI().getPath()) {
        case "/sized" -> exchange.sendResponseHeaders(200, body.length);
        case "/chunked" -> exchange.sendResponseHeaders(200, 0);
        case "/empty" -> exchange.sendResponseHeaders(204, -1);
        case "/cut" -> exchange.sendResponseHeaders(200, body.length + 1);
        default -> throw new IOException("Hangs up without an answer");
      }
      if (body.length > 0) {
        exchange.getResponseBody().write(body);
        exchange.getResponseBody().flush();
      }
    }
  }

  @AfterAll
  static void stop() throws IOException {
    proxy.close();
    upstream.stop(0);
  }

  @Test
  void manyClientsShareTwoConnectionsAndGetTheirOwnBodies() {
    proxyConnections.clear();
    try (var http = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build()) {
      var checks =
          IntStream.range(0, 20)
              .mapToObj(
                  i -> {
                    String body = (i + ",").repeat(1 + 2000 * i);
                    var request =
                        java.net.http.HttpRequest.newBuilder(
                                proxy.uri(i % 2 == 0 ? "/sized" : "/chunked"))
                            .expectContinue(i % 3 == 0)
                            .POST(BodyPublishers.ofString(body));
                    return http.sendAsync(request.build(), BodyHandlers.ofString())
                        .thenApply(response -> response.body().equals(body));
                  })
              .toList();
      assertThat(checks).allMatch(check -> check.join());
    }
    assertThat(proxyConnections).hasSizeBetween(1, 2);
  }

  @Test
  void relaysBodilessAndCloseDelimitedResponses() throws IOException {
    String old = "POST /chunked HTTP/1.0\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi";
    assertThat(proxy.exchange("GET /empty HTTP/1.1\r\nHost: a\r\n\r\n" + old))
        .startsWith("HTTP/1.1 204")
        .endsWith("Connection: close\r\n\r\nhi");
  }

  @Test
  void headerBytesPassUnchangedInBothDirections() throws IOException {
    String latin1ThenUtf8 = "caf\u00e9 \u00ff\u0085 caf\u00c3\u00a9";
    assertThat(
            proxy.exchange(
                "GET /empty HTTP/1.1\r\nHost: a\r\nX-Name: " + latin1ThenUtf8 + "\r\n\r\n"))
        .contains(": " + latin1ThenUtf8 + "\r\n");
  }

  @Test
  void aFailingServerGives502OrAResetAndTheProxyRecovers() throws IOException {
    assertThat(proxy.get("/hang-up")).startsWith("HTTP/1.1 502");
    assertThatThrownBy(
            () -> proxy.exchange("POST /cut HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi"))
        .isInstanceOf(IOException.class);
    assertThat(proxy.get("/empty")).startsWith("HTTP/1.1 204");
  }
}
