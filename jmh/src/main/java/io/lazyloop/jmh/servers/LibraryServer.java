package io.lazyloop.jmh.servers;

import io.lazyloop.net.Connection;
import io.lazyloop.net.Server;
import io.lazyloop.testkit.load.ServerControl;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** {@link Service#ECHO} on the library's {@link Server}, with its default settings. */
public final class LibraryServer {
  private LibraryServer() {}

  public static void main(String[] args) throws IOException {
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (Server server = Server.builder().start(address, LibraryServer::echo)) {
      ServerControl.obey(server.address().getPort(), Thread.ofVirtual().factory());
    }
  }

  private static void echo(Connection client) throws IOException {
    client.out().write(client.in().readNBytes(client.in().available()));
  }
}
