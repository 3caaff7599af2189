package io.lazyloop.threads;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;

/** Prints its port, and answers each byte with its number of platform threads, up to 255. */
final class CachedPoolServer {
  private CachedPoolServer() {}

  public static void main(String[] arguments) throws IOException {
    var threads = ManagementFactory.getThreadMXBean();
    ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newCachedThreadPool();
    try (ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress())) {
      System.out.println(listener.getLocalPort());
      while (true) {
        Socket socket = listener.accept();
        var _ =
            pool.submit(
                () -> {
                  try (socket) {
                    while (socket.getInputStream().read() >= 0) {
                      // The bean counts converted threads too.
                      int converted = Kinds.isGreen() ? pool.getPoolSize() : 0;
                      int platform = threads.getThreadCount() - converted;
                      socket.getOutputStream().write(Math.clamp(platform, 0, 255));
                    }
                    return null;
                  }
                });
      }
    }
  }
}
