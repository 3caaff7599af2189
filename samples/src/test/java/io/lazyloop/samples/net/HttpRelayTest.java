package io.lazyloop.samples.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.net.Connection;
import io.lazyloop.net.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The very bytes that the proxy passes on. */
class HttpRelayTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private record Relayed(String request, String response) {}

  @Test
  void fieldsThatConnectionNamesStayBehindInBothDirections() throws IOException {
    Relayed relayed =
        relay(
            """
            GET / HTTP/1.1
            X-One: 1
            Connection: keep-alive ,, x-ONE
            X-Kept: 2
            connection: X-Two
            x-two: 3

            """,
            """
            HTTP/1.1 200 OK
            Connection: X-Three
            X-Three: 4
            X-One: 5
            Transfer-Encoding: chunked

            0
            X-Three: 6
            X-Sum: 7

            """);
    assertThat(relayed.request).isEqualTo("GET / HTTP/1.1\nX-Kept: 2\n\n");
    assertThat(relayed.response)
        .isEqualTo("HTTP/1.1 200 OK\nX-One: 5\nTransfer-Encoding: chunked\n\n0\nX-Sum: 7\n\n");
  }

  @Test
  void aBodyKeepsItsFramingWhateverConnectionNames() throws IOException {
    String chunked = "Transfer-Encoding: chunked\n\n2\nho\n0\n\n";
    Relayed relayed =
        relay(
            "POST / HTTP/1.1\nConnection: Content-Length\nContent-Length: 2\n\nhi",
            "HTTP/1.1 200 OK\nConnection: Transfer-Encoding\n" + chunked);
    assertThat(relayed.request).isEqualTo("POST / HTTP/1.1\nContent-Length: 2\n\nhi");
    assertThat(relayed.response).isEqualTo("HTTP/1.1 200 OK\n" + chunked);
  }

  private static Relayed relay(String request, String response) throws IOException {
    try (var upstream = new ServerSocket(0, 1, LOOPBACK);
        var proxy = startProxy((InetSocketAddress) upstream.getLocalSocketAddress());
        var client = new Socket(LOOPBACK, proxy.address().getPort())) {
      sendAll(client, request);
      try (Socket server = upstream.accept()) {
        sendAll(server, response);
        return new Relayed(readAll(server), readAll(client));
      }
    }
  }

  private static Server startProxy(InetSocketAddress upstream) throws IOException {
    HttpRequest.Handler forward =
        request -> {
          try (var server = Connection.open(upstream, Duration.ofSeconds(30))) {
            new HttpRelay(request).through(server);
          }
        };
    return Server.builder().start(new InetSocketAddress(LOOPBACK, 0), HttpRequest.serving(forward));
  }

  private static void sendAll(Socket to, String text) throws IOException {
    to.getOutputStream().write(text.replace("\n", "\r\n").getBytes(ISO_8859_1));
    to.shutdownOutput();
  }

  private static String readAll(Socket from) throws IOException {
    return new String(from.getInputStream().readAllBytes(), ISO_8859_1).replace("\r\n", "\n");
  }
}
