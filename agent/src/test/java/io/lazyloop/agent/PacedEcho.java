package io.lazyloop.agent;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends bytes to an echo server, on each of many connections in turn, and checks the replies. It
 * goes on until it has seen the loop pause often, or for as many rounds as its argument says, and
 * prints whether it saw any pause.
 */
final class PacedEcho {
  private static final int CONNECTIONS = 400;

  /** More than one poll takes, so that two in a row find many. */
  private static final int BURST = 80;

  private static final int ENOUGH_PAUSES = 20;

  private PacedEcho() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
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
        sendTogether(clients.subList(first, first + BURST), round);
        // These waits also leave each socket quiet for long enough to count.
        for (int look = 0; look < 5; look++) {
          LockSupport.parkNanos(2_000_000);
          pauses += carriers.stream().anyMatch(PacedEcho::isPausing) ? 1 : 0;
        }
      }
      for (Socket client : clients) {
        if (client.getInputStream().read() != (round & 0xff)) {
          throw new IOException("a wrong reply in round " + round);
        }
      }
    }
    System.out.println(pauses > 0 ? "paused" : "never paused");
  }

  /** Keeps the loop in one slice meanwhile, so that its next polls find them all. */
  static void sendTogether(List<Socket> clients, int value)
      throws IOException, InterruptedException {
    CountDownLatch holding = new CountDownLatch(1);
    AtomicBoolean sent = new AtomicBoolean();
    Thread.startVirtualThread(
        () -> {
          holding.countDown();
          while (!sent.get()) {
            Thread.onSpinWait();
          }
        });
    holding.await();
    for (Socket client : clients) {
      client.getOutputStream().write(value);
    }
    LockSupport.parkNanos(300_000);
    sent.set(true);
  }

  private static boolean isPausing(Thread carrier) {
    String stack = Arrays.toString(carrier.getStackTrace());
    // A loop that watches sockets sleeps in its poller, and parks only to pause.
    return carrier.getState() == Thread.State.TIMED_WAITING
        && stack.contains(".IdleWait.sleep(")
        && stack.contains(".ParkingIo.await(")
        && !stack.contains(".Reactor.");
  }

  private static void echo(Socket socket) {
    try (socket) {
      socket.getInputStream().transferTo(socket.getOutputStream());
    } catch (IOException failed) {
      throw new UncheckedIOException(failed);
    }
  }
}
