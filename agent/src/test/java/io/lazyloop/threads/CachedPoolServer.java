package io.lazyloop.threads;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Prints its port, and answers each byte with its number of platform threads, up to 255. */
final class CachedPoolServer {
  private CachedPoolServer() {}

  public static void main(String[] arguments) throws IOException {
    var threads = ManagementFactory.getThreadMXBean();
    ExecutorService pool = Executors.newCachedThreadPool();
    try (ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress())) {
      System.out.println(listener.getLocalPort());
      while (true) {
        Socket socket = listener.accept();
        var _ =
            pool.submit(
                () -> {
                  try (socket) {
                    while (socket.getInputStream().read() >= 0) {
                      socket.getOutputStream().write(Math.min(threads.getThreadCount(), 255));
                    }
                    return null;
                  }
                });
      }
    }
  }
}
