package example;

import io.lazyloop.net.Connection;
import io.lazyloop.net.ConnectionPool;
import io.lazyloop.net.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Locale;

/** Follows the docs of release 0.1.0. It must go on working as it is, so do not update it. */
public final class Network {
  public static void main(String[] args) throws Exception {
    Library.main(args);
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (Server server = Server.builder().start(address, Network::shout);
        ConnectionPool pool = ConnectionPool.builder(server.address()).maxConnections(8).build()) {
      String answer =
          pool.call(
              connection -> {
                connection.write("ping\n");
                connection.out().flush();
                return connection.readLine(1024);
              });
      System.out.println(answer);
    }
  }

  static void shout(Connection client) throws IOException {
    client.write(client.readLine(1024).toUpperCase(Locale.ROOT) + "\n");
  }
}
