package io.lazyloop.samples.net;

import io.lazyloop.net.ConnectionPool;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** An HTTP reverse proxy: any number of clients share a few pooled connections to one server. */
@Command(name = "proxy", description = "Forwards HTTP requests over a pool of connections.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ProxyServer implements Callable<Integer> {
  @Mixin private final Listener listener = new Listener();

  @Option(names = "--to", required = true, paramLabel = "HOST:PORT", description = "The server.")
  private String to;

  @Option(names = "--connections", description = "The most to open to it (default: 16).")
  private int connections = 16;

  @Override
  public Integer call() throws InterruptedException {
    listener.require(connections > 0, "--connections must be positive");
    try (var pool = ConnectionPool.builder(upstream()).maxConnections(connections).build()) {
      return listener.serve(HttpRequest.serving(request -> forward(request, pool)));
    }
  }

  private static void forward(HttpRequest request, ConnectionPool pool) throws IOException {
    var relay = new HttpRelay(request);
    try {
      pool.run(relay::through);
    } catch (ConnectionPool.ExhaustedException busy) {
      request.reply("503 Service Unavailable");
    } catch (IOException failure) {
      if (relay.hasStartedReply()) {
        request.client.abort(); // A reset is the only way left to say that the reply is cut short.
      } else {
        request.reply("502 Bad Gateway");
      }
    }
  }

  private InetSocketAddress upstream() {
    int colon = to.lastIndexOf(':');
    String port = to.substring(colon + 1);
    listener.require(
        colon > 0
            && !to.contains("/")
            && port.matches("\\d{1,5}")
            && Integer.parseInt(port) < 65536,
        "--to must be HOST:PORT, not " + to);
    return InetSocketAddress.createUnresolved(to.substring(0, colon), Integer.parseInt(port));
  }
}
