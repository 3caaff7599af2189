package io.lazyloop.frameworks.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * HTTP requests at an even rate, which wrk cannot send. The connections take the requests in turn,
 * each on a platform thread. Latency counts from the time a request fell due, so a server that
 * holds up a connection is also charged for the requests behind.
 */
final class PacedLoad {
  private static final int TIMEOUT_MILLIS = 5000;

  /** Time for the threads to start and connect before the first request falls due. */
  private static final Duration LEAD = Duration.ofMillis(100);

  private final int port;
  private final byte[] request;
  private final long startNanos = System.nanoTime() + LEAD.toNanos();

  // The thread of every connection writes these two.
  private final Histogram latencyMicros = new ConcurrentHistogram(3);
  private final LongAdder errors = new LongAdder();

  private PacedLoad(int port, String path) {
    this.port = port;
    request = ("GET " + path + " HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n").getBytes(ISO_8859_1);
  }

  static Answers run(int port, String path, int connections, int perSecond, int seconds) {
    var load = new PacedLoad(port, path);
    long total = (long) perSecond * seconds;
    try (var threads = Executors.newCachedThreadPool()) {
      IntStream.range(0, connections)
          .<Runnable>mapToObj(first -> () -> load.send(first, connections, total, perSecond))
          .map(client -> CompletableFuture.runAsync(client, threads))
          .toList()
          .forEach(CompletableFuture::join);
    }
    long answered = load.latencyMicros.getTotalCount();
    return new Answers(
        answered,
        answered / Math.max(seconds, (System.nanoTime() - load.startNanos) / 1e9),
        load.latencyMicros.getValueAtPercentile(50) / 1e3,
        load.latencyMicros.getValueAtPercentile(99) / 1e3,
        load.errors.sum());
  }

  /** Sends one connection's requests. After a failure, that and all the later ones are errors. */
  private void send(long first, int stride, long total, int perSecond) {
    long next = first;
    try {
      while (next < total) {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
          socket.setTcpNoDelay(true);
          socket.setSoTimeout(TIMEOUT_MILLIS);
          var in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
          for (boolean open = true; open && next < total; next += stride) {
            long dueNanos = startNanos + next * 1_000_000_000 / perSecond;
            while (dueNanos - System.nanoTime() > 0) {
              LockSupport.parkNanos(dueNanos - System.nanoTime());
            }
            socket.getOutputStream().write(request);
            open = readAnswer(in);
            latencyMicros.recordValue((System.nanoTime() - dueNanos) / 1000);
          }
        }
      }
    } catch (IOException _) {
      errors.add(Math.ceilDiv(total - next, stride));
    }
  }

  /** Reads a success that states its length, and returns whether the connection stays open. */
  private static boolean readAnswer(BufferedReader in) throws IOException {
    String status = readLine(in);
    long length = -1;
    boolean open = true;
    for (String line = readLine(in); !line.isEmpty(); line = readLine(in)) {
      String header = line.toLowerCase(Locale.ROOT);
      if (header.startsWith("content-length:")) {
        length = Long.parseLong(header.substring(header.indexOf(':') + 1).trim());
      }
      open &= !header.equals("connection: close");
    }
    if (!status.startsWith("HTTP/1.1 200") || length < 0 || in.skip(length) < length) {
      throw new IOException("not a whole success: " + status);
    }
    return open;
  }

  private static String readLine(BufferedReader in) throws IOException {
    String line = in.readLine();
    if (line == null) {
      throw new EOFException("the server closed the connection");
    }
    return line;
  }
}
