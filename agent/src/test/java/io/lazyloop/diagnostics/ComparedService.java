package io.lazyloop.diagnostics;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The service of {@link CompareIT}. It notes each of its lives, and then listens on the given port.
 */
final class ComparedService {
  private ComparedService() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    var thread = new StringBuilder();
    Thread.startVirtualThread(() -> thread.append(Thread.currentThread())).join();
    String side = thread.toString().contains("lazyloop") ? "lazyloop" : "stock";
    String life =
        ProcessHandle.current().pid() + " " + side + " " + System.getProperty("inherited") + "\n";
    Files.writeString(Path.of("lives"), life, CREATE, APPEND);
    try (var listener =
        new ServerSocket(Integer.parseInt(arguments[0]), 50, InetAddress.getLoopbackAddress())) {
      while (true) {
        listener.accept().close();
      }
    }
  }
}
