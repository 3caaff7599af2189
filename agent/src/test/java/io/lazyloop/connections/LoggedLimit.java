package io.lazyloop.connections;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Logger;

/** Fills a listener that allows one connection, frees it again, and prints what is logged. */
public final class LoggedLimit {
  private static final Logger LOGGER = Logger.getLogger("io.lazyloop");

  private LoggedLimit() {}

  public static void main(String[] args) throws Exception {
    BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    LOGGER.setFilter(line -> !lines.add(line.getMessage()));
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (var listener = new ServerSocket(0, 1, loopback);
        var _ = new Socket(loopback, listener.getLocalPort())) {
      try (var _ = listener.accept()) {
        Thread.startVirtualThread(new FutureTask<>(listener::accept));
        System.out.println(lines.take());
      }
      System.out.println(lines.take());
    }
  }
}
