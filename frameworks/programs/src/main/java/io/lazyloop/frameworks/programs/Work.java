package io.lazyloop.frameworks.programs;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.HotSpotDiagnosticMXBean.ThreadDumpFormat;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/**
 * What the programs share. Each takes the number of messages for each client as its argument, keeps
 * its files in the working directory, and checks every byte. It prints one line of results and
 * returns from {@code main}, so a thread that fails to end shows as a hang.
 */
final class Work {
  static final int CLIENTS = 4;

  /** Does one client's part, and returns how many bytes it has checked. */
  interface Client {
    long run(int number) throws Exception;
  }

  private Work() {}

  /** Runs the clients on a pool of platform threads, and adds up their results. */
  static long onEachClient(Client client) throws InterruptedException, ExecutionException {
    List<Callable<Long>> all =
        IntStream.range(0, CLIENTS).<Callable<Long>>mapToObj(n -> () -> client.run(n)).toList();
    try (var threads = Executors.newFixedThreadPool(CLIENTS)) {
      long sum = 0;
      for (Future<Long> result : threads.invokeAll(all)) {
        sum += result.get();
      }
      return sum;
    }
  }

  /** Most messages are small. A few are larger than a socket's buffer starts. */
  static byte[] message(int client, int index) {
    var random = new SplittableRandom((long) client << 32 | index);
    byte[] message = new byte[index % 200 == 1 ? 300_000 : 1 + random.nextInt(1000)];
    random.nextBytes(message);
    return message;
  }

  /** Returns the message's length. */
  static int check(int client, int index, byte[] received) {
    if (!Arrays.equals(received, message(client, index))) {
      throw new IllegalStateException("message " + index + " of client " + client + " is wrong");
    }
    return received.length;
  }

  /** Call it while the server runs: it also writes the thread dump that a test may ask for. */
  static void report(String result) throws IOException {
    String dump = System.getProperty("thread.dump");
    if (dump != null) {
      ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
          .dumpThreads(dump, ThreadDumpFormat.TEXT_PLAIN);
    }
    System.out.println("Result: " + result);
  }

  static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
