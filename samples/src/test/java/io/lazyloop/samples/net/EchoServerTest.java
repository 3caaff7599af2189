package io.lazyloop.samples.net;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import io.lazyloop.samples.net.RunningSample.Usage;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

@DisabledOnOs(OS.WINDOWS)
class EchoServerTest {
  /** What any registered socket channel consists of. All other growth counts as lazyloop's. */
  private static final Predicate<String> PART_OF_A_JDK_CHANNEL =
      Pattern.compile(
              "sun\\.nio\\.ch\\..*|java\\.net\\..*|java\\.io\\.FileDescriptor|java\\.lang\\.Object"
                  + "|.*\\.ReentrantLock.*|.*\\.SelectionKey;")
          .asMatchPredicate();

  private final List<Socket> clients = new ArrayList<>();

  @AfterEach
  void closeClients() throws IOException {
    for (Socket client : clients) {
      client.close();
    }
  }

  @Test
  void echoesAStreamAndExitsOnATerminationSignal() throws Exception {
    byte[] data = new byte[8 << 20];
    new Random(1).nextBytes(data);
    try (var server = RunningSample.start("echo-server");
        Socket client = server.connect()) {
      var echoed = new FutureTask<>(() -> client.getInputStream().readNBytes(data.length));
      Thread.startVirtualThread(echoed);
      client.getOutputStream().write(data);
      assertThat(Arrays.mismatch(echoed.get(), data)).isEqualTo(-1);

      server.process.handle().destroy();
      assertThat(client.getInputStream().read()).isEqualTo(-1);
      client.shutdownOutput();
      server.process.finish();
    }
  }

  @Test
  void idleConnectionsHoldNoThreadAndLittleHeap() throws Exception {
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    int count = (int) Math.min(10_000, system.getMaxFileDescriptorCount() - 500);
    try (var server = RunningSample.start("echo-server")) {
      assertThat(server.exchange("warm")).isEqualTo("warm");
      Map<String, Usage> before = server.liveHeap();
      for (int i = 0; i < count; i++) {
        Socket client = connectAndSend(server);
        client.setSoLinger(true, 0); // Leaves no port in TIME_WAIT.
        if (i % 100 == 99 || i == count - 1) {
          awaitEchoes(clients.subList(i / 100 * 100, i + 1));
        }
      }
      Map<String, Usage> after = server.liveHeap();

      long own = bytes(after, PART_OF_A_JDK_CHANNEL.negate());
      own -= bytes(before, PART_OF_A_JDK_CHANNEL.negate());
      long all = bytes(after, _ -> true) - bytes(before, _ -> true);
      long threads = after.get("java.lang.VirtualThread").instances();
      long threadsBefore = before.get("java.lang.VirtualThread").instances();
      System.out.printf(
          "%d idle connections: %d bytes each, %d with the JDK's channel; %d virtual threads, %d before%n",
          count, own / count, all / count, threads, threadsBefore);
      assertThat(after.get("io.lazyloop.net.Connection").instances())
          .isBetween(0L + count, count + 1L);
      assertThat(own / count).isLessThanOrEqualTo(512);
      assertThat(threads - threadsBefore).isLessThan(count / 100);
    }
  }

  @Test
  void survivesRunningOutOfDescriptors() throws Exception {
    int limit = 200 + 16 * Runtime.getRuntime().availableProcessors();
    var command =
        RunningSample.command(List.of(), "echo-server")
            .under("sh", "-c", "ulimit -n \"$0\" && exec \"$@\"", "" + limit);
    try (var server = new RunningSample(command)) {
      // Classes in a directory, unlike those in a jar, cannot be loaded without a descriptor.
      assertThat(server.exchange("warm")).isEqualTo("warm");
      for (int i = 0; i < limit; i++) {
        var _ = connectAndSend(server);
      }
      while (!server.errors().contains("Too many open files")) {
        Thread.sleep(10);
      }

      for (Socket client : clients) {
        awaitEchoes(List.of(client));
        client.close();
      }
      assertThat(server.exchange("after")).isEqualTo("after");
      assertThat(server.errors()).containsOnlyOnce("cannot accept");
    }
  }

  private Socket connectAndSend(RunningSample server) throws IOException {
    Socket client = server.connect();
    clients.add(client);
    client.getOutputStream().write(7);
    return client;
  }

  private static void awaitEchoes(List<Socket> sockets) throws IOException {
    for (Socket socket : sockets) {
      assertThat(socket.getInputStream().read()).isEqualTo(7);
    }
  }

  private static long bytes(Map<String, Usage> heap, Predicate<String> classes) {
    return heap.keySet().stream().filter(classes).mapToLong(name -> heap.get(name).bytes()).sum();
  }
}
