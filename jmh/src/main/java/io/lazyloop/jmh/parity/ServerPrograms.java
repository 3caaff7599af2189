package io.lazyloop.jmh.parity;

import static io.lazyloop.jmh.parity.Program.expect;
import static io.lazyloop.jmh.parity.Threads.onPlatform;
import static io.lazyloop.jmh.parity.Threads.onVirtual;

import com.sun.net.httpserver.HttpServer;
import io.lazyloop.jmh.parity.Threads.IndexedAction;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;

/** Servers on virtual threads. Clients on platform threads stand in for other processes. */
final class ServerPrograms {
  private static final int CPUS = Runtime.getRuntime().availableProcessors();

  static final List<Program> ALL =
      List.of(
          new Program(
              "servers.cold",
              "With no warm-up, a server starts and answers 10 calls on each of 50 connections.",
              ServerPrograms::cold),
          new Program(
              "servers.cold-http",
              "With no warm-up, the JDK's HttpServer answers 100 requests of its HttpClient.",
              ServerPrograms::coldHttp),
          new Program(
              "servers.computing",
              "4 clients per CPU each make 10 calls that compute for 2 ms.",
              ServerPrograms::computing),
          new Program(
              "servers.fan-out",
              "2 clients make calls that each start 8 threads of 50 µs: the median.",
              () -> latency(2, 50, _ -> onVirtual(8, _ -> Compute.micros(50)))),
          new Program(
              "servers.waiting",
              "16 clients make calls that compute for 50 µs and sleep for 2 ms: the p90.",
              () -> latency(16, 90, _ -> computeAndSleep())),
          new Program(
              "servers.mixed-short",
              "Calls of 100 µs and of 10 ms share a server: the short ones' p90.",
              () -> mixed(false)),
          new Program(
              "servers.mixed-long",
              "Calls of 100 µs and of 10 ms share a server: the long ones' p90.",
              () -> mixed(true)));

  private ServerPrograms() {}

  private static double cold() throws Exception {
    long startNanos = System.nanoTime();
    int port = Connection.answer(_ -> {});
    for (int i = 0; i < 50; i++) {
      try (var client = new Connection(port)) {
        Threads.repeat(10, () -> client.call(1));
      }
    }
    return (System.nanoTime() - startNanos) / 1e6;
  }

  private static double coldHttp() throws Exception {
    long startNanos = System.nanoTime();
    InetAddress loopback = InetAddress.getLoopbackAddress();
    var server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
    server.setExecutor(Threads.VIRTUAL);
    server.createContext("/", exchange -> exchange.sendResponseHeaders(204, -1));
    server.start();
    int port = server.getAddress().getPort();
    var uri = new URI("http", null, loopback.getHostAddress(), port, "/", null, null);
    HttpRequest request = HttpRequest.newBuilder(uri).build();
    HttpClient client = HttpClient.newHttpClient();
    Threads.Action get =
        () -> expect(client.send(request, BodyHandlers.discarding()).statusCode(), 204);
    onVirtual(4, _ -> Threads.repeat(25, get));
    return (System.nanoTime() - startNanos) / 1e6;
  }

  /** A percentile of the calls would reward a server that answers two clients and starves six. */
  private static double computing() throws Exception {
    List<Connection> clients = Connection.open(4 * CPUS, Connection.answer(Compute::micros));
    IndexedAction calls = index -> Threads.repeat(10, () -> clients.get(index).call(2000));
    return Stopwatch.medianOnCaller(() -> onPlatform(clients.size(), calls));
  }

  private static void computeAndSleep() throws InterruptedException {
    Compute.micros(50);
    Thread.sleep(2);
  }

  private static double latency(int clients, int percentile, IndexedAction work) throws Exception {
    List<Connection> connections = Connection.open(clients, Connection.answer(work));
    var watch = new Stopwatch();
    onPlatform(clients, i -> watch.repeat(() -> connections.get(i).call(i)));
    return watch.millis(percentile);
  }

  /** Half the CPUs have a long call at most, so a short one need never wait for a CPU. */
  private static double mixed(boolean timeLongCalls) throws Exception {
    int longClients = Math.max(1, CPUS / 2);
    List<Connection> clients = Connection.open(longClients + 4, Connection.answer(Compute::micros));
    var watch = new Stopwatch();
    onPlatform(
        clients.size(),
        index -> {
          boolean isLong = index < longClients;
          while (watch.isRunning()) {
            long startNanos = System.nanoTime();
            clients.get(index).call(isLong ? 10_000 : 100);
            if (isLong == timeLongCalls) {
              watch.recordSince(startNanos);
            }
            Thread.sleep(2);
          }
        });
    return watch.millis(90);
  }
}
