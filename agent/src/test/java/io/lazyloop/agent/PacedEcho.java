package io.lazyloop.agent;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends bytes to an echo server, on each of many connections in turn, and checks the replies. It
 * goes on until it has seen the loop pause often, or for as many rounds as its argument says, and
 * prints whether it saw any pause.
 */
final class PacedEcho {
  private static final int CONNECTIONS = 400;
  private static final int BURST = 20;
  private static final int ENOUGH_PAUSES = 20;

  private PacedEcho() {}

  public static void main(String[] arguments) throws IOException {
    List<Socket> clients = new ArrayList<>();
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      while (clients.size() < CONNECTIONS) {
        clients.add(new Socket(listener.getInetAddress(), listener.getLocalPort()));
        Socket accepted = listener.accept();
        Thread.startVirtualThread(() -> echo(accepted));
      }
    }
    int rounds = Integer.parseInt(arguments[0]);
    int pauses = 0;
    for (int round = 0; round < rounds && pauses < ENOUGH_PAUSES; round++) {
      List<Thread> carriers =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().startsWith("lazyloop-carrier"))
              .toList();
      for (int first = 0; first < CONNECTIONS; first += BURST) {
        for (Socket client : clients.subList(first, first + BURST)) {
          client.getOutputStream().write(round);
        }
        LockSupport.parkNanos(BURST * 100_000L);
        pauses += carriers.stream().anyMatch(PacedEcho::isPausing) ? 1 : 0;
      }
      for (Socket client : clients) {
        if (client.getInputStream().read() != (round & 0xff)) {
          throw new IOException("a wrong reply in round " + round);
        }
      }
    }
    System.out.println(pauses > 0 ? "paused" : "never paused");
  }

  private static boolean isPausing(Thread carrier) {
    return carrier.getState() == Thread.State.TIMED_WAITING
        && Arrays.stream(carrier.getStackTrace())
            .anyMatch(frame -> frame.getMethodName().equals("pause"));
  }

  private static void echo(Socket socket) {
    try (socket) {
      for (int value; (value = socket.getInputStream().read()) >= 0; ) {
        // Slower than the client, so that requests queue.
        for (long start = System.nanoTime(); System.nanoTime() - start < 40_000; ) {
          Thread.onSpinWait();
        }
        socket.getOutputStream().write(value);
      }
    } catch (IOException failed) {
      throw new UncheckedIOException(failed);
    }
  }
}
