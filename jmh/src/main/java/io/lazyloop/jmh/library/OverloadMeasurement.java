package io.lazyloop.jmh.library;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * Offers the sample {@code overload-server} 2,000 requests a second, from open-loop clients who
 * give up 250 ms after their request was due. The argument is its port on loopback.
 */
public final class OverloadMeasurement {
  private static final long PATIENCE_NANOS = MILLISECONDS.toNanos(250);

  private final InetSocketAddress server;
  private final boolean keepAlive;
  private final Deque<Socket> idle = new ConcurrentLinkedDeque<>();

  // Written by the clients. Latencies are in microseconds.
  private final Histogram served = new ConcurrentHistogram(3);
  private final Histogram refused = new ConcurrentHistogram(3);
  private final LongAdder lateOrFailed = new LongAdder();

  private OverloadMeasurement(int port, boolean keepAlive) {
    server = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    this.keepAlive = keepAlive;
  }

  public static void main(String[] args) throws IOException {
    int port = args.length == 0 ? 8080 : Integer.parseInt(args[0]);
    new OverloadMeasurement(port, false).offer("both cold", 2000, 3);
    for (boolean keepAlive : new boolean[] {false, true}) {
      System.out.println(keepAlive ? "Kept-alive connections" : "A connection per request");
      new OverloadMeasurement(port, keepAlive).offer("overload", 2000, 5);
      new OverloadMeasurement(port, keepAlive).offer("afterwards", 100, 1);
    }
  }

  private void offer(String phase, int perSecond, int seconds) throws IOException {
    try (var clients = Executors.newVirtualThreadPerTaskExecutor()) {
      long start = System.nanoTime();
      for (int i = 0; i < perSecond * seconds; i++) {
        long due = start + SECONDS.toNanos(i) / perSecond;
        while (System.nanoTime() - due < 0) {
          LockSupport.parkNanos(due - System.nanoTime());
        }
        clients.execute(() -> request(due));
      }
    }
    for (Socket socket : idle) {
      socket.close();
    }
    System.out.printf(
        "  %-10s %4d/s: 200 in time %5.1f/s (p99 %5.1f ms), 503 %6.1f/s (p99 %5.1f ms), late or failed %d%n",
        phase,
        perSecond,
        served.getTotalCount() / (double) seconds,
        served.getValueAtPercentile(99) / 1000.0,
        refused.getTotalCount() / (double) seconds,
        refused.getValueAtPercentile(99) / 1000.0,
        lateOrFailed.sum());
  }

  private void request(long due) {
    Socket kept = idle.pollFirst();
    Socket socket = kept != null ? kept : new Socket();
    try {
      String response = ask(socket, due);
      long latency = System.nanoTime() - due;
      if (latency > PATIENCE_NANOS) {
        lateOrFailed.increment();
      } else {
        (response.startsWith("HTTP/1.1 200") ? served : refused).recordValue(latency / 1000);
      }
    } catch (IOException gaveUp) {
      lateOrFailed.increment();
    }
  }

  private String ask(Socket socket, long due) throws IOException {
    boolean reusable = false;
    try {
      if (!socket.isConnected()) {
        socket.connect(server, millisLeft(due));
      }
      String close = keepAlive ? "" : "Connection: close\r\n";
      socket.getOutputStream().write(("GET / HTTP/1.1\r\n" + close + "\r\n").getBytes(US_ASCII));
      var response = new StringBuilder();
      byte[] buffer = new byte[256];
      while (!response.toString().endsWith("OK\n") && !response.toString().endsWith("able\n")) {
        socket.setSoTimeout(millisLeft(due));
        int count = socket.getInputStream().read(buffer);
        if (count < 0) {
          throw new EOFException();
        }
        response.append(new String(buffer, 0, count, US_ASCII));
      }
      reusable = keepAlive;
      return response.toString();
    } finally {
      if (reusable) {
        idle.addFirst(socket);
      } else {
        socket.close();
      }
    }
  }

  private static int millisLeft(long due) {
    return (int) Math.max(1, NANOSECONDS.toMillis(due + PATIENCE_NANOS - System.nanoTime()));
  }
}
