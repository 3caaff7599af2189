package io.lazyloop.frameworks.harness;

import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Many clients at once on a cold server. Unlike wrk, it notices one that is never answered. */
final class Stampede {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final int REQUESTS_PER_CLIENT = 20;

  private Stampede() {}

  /** The longest wait for an answer. Throws if any request fails or times out. */
  static Duration slowest(Server server, String path, int clients)
      throws IOException, InterruptedException {
    HttpRequest request = HttpRequest.newBuilder(server.uri(path)).timeout(TIMEOUT).build();
    try (var http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        var threads = Executors.newCachedThreadPool()) {
      List<Callable<Long>> all = Collections.nCopies(clients, () -> slowestNanos(http, request));
      long slowest = 0;
      for (Future<Long> client : threads.invokeAll(all)) {
        slowest = Math.max(slowest, client.get());
      }
      return Duration.ofNanos(slowest);
    } catch (ExecutionException failure) {
      throw new IOException(failure.getCause() + "\n" + server.output(), failure);
    }
  }

  private static long slowestNanos(HttpClient http, HttpRequest request)
      throws IOException, InterruptedException {
    long slowest = 0;
    for (int sent = 0; sent < REQUESTS_PER_CLIENT; sent++) {
      long start = System.nanoTime();
      int status = http.send(request, BodyHandlers.discarding()).statusCode();
      if (status != 200) {
        throw new IOException("status " + status);
      }
      slowest = Math.max(slowest, System.nanoTime() - start);
    }
    return slowest;
  }
}
