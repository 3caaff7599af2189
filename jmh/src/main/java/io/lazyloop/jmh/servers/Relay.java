package io.lazyloop.jmh.servers;

import io.lazyloop.testkit.load.BlockingServer;
import io.lazyloop.testkit.load.BlockingServer.Handler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.concurrent.ThreadFactory;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;

/** Passes a connection on to another loopback port, with a thread for each direction. */
public final class Relay {
  private Relay() {}

  /** The TLS client in front of the load generator, which speaks plain TCP. */
  public static ServerSocket startTlsClient(Path identity, int serverPort)
      throws IOException, GeneralSecurityException {
    ThreadFactory threads = Thread.ofPlatform().daemon().factory();
    Handler handler = to(TlsIdentity.context(identity).getSocketFactory(), serverPort, threads);
    return BlockingServer.start(ServerSocketFactory.getDefault(), threads, handler);
  }

  static Handler to(SocketFactory sockets, int port, ThreadFactory threads) {
    return client -> {
      try (Socket backend = sockets.createSocket(InetAddress.getLoopbackAddress(), port)) {
        backend.setTcpNoDelay(true);
        threads.newThread(() -> copyReplies(backend, client)).start();
        copy(client, backend);
      }
    };
  }

  private static void copyReplies(Socket backend, Socket client) {
    try (client) {
      copy(backend, client);
    } catch (IOException closedByTheOtherDirection) {
      // Closing the client's side is all there is to do.
    }
  }

  private static void copy(Socket from, Socket to) throws IOException {
    BlockingServer.copy(from.getInputStream(), to.getOutputStream(), Service.BUFFER_BYTES);
  }
}
