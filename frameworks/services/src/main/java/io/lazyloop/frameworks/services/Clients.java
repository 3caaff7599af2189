package io.lazyloop.frameworks.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisURI;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import okhttp3.ConnectionPool;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import redis.clients.jedis.RedisClient;

/** Routes that make one call through a client library. */
final class Clients {
  private Clients() {}

  /** The route of the library that the system property {@code client} names. */
  static Routes.Route named(String client) {
    return switch (client) {
      case "jdk" -> fetchWith(jdkClient().build());
      case "jdk-virtual" -> fetchWith(jdkClientOnVirtualThreads());
      case "jdk-relay" -> relayWith(jdkClientOnVirtualThreads());
      case "okhttp" -> fetchWithOkHttp();
      case "lettuce" -> countWithLettuce();
      default -> throw new IllegalArgumentException("there is no client '" + client + "'");
    };
  }

  private static HttpClient.Builder jdkClient() {
    return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
  }

  private static HttpClient jdkClientOnVirtualThreads() {
    return jdkClient().executor(Executors.newVirtualThreadPerTaskExecutor()).build();
  }

  private static Routes.Route fetchWith(HttpClient client) {
    HttpRequest request = HttpRequest.newBuilder(upstream("/hello/0")).build();
    return (_, _) -> client.send(request, BodyHandlers.ofByteArray()).body();
  }

  private static Routes.Route relayWith(HttpClient client) {
    URI echo = upstream("/echo/0");
    return (_, body) -> {
      var request = HttpRequest.newBuilder(echo).POST(BodyPublishers.ofByteArray(body));
      return client.send(request.build(), BodyHandlers.ofByteArray()).body();
    };
  }

  private static Routes.Route fetchWithOkHttp() {
    // The default pool keeps five idle connections, so many callers would mostly be connecting.
    OkHttpClient client =
        new OkHttpClient.Builder()
            .connectionPool(new ConnectionPool(1024, 5, TimeUnit.MINUTES))
            .build();
    Request request = new Request.Builder().url(upstream("/hello/0").toString()).build();
    return (_, _) -> {
      try (var response = client.newCall(request).execute()) {
        return response.body().bytes();
      }
    };
  }

  static Routes.Route countWithJedis() {
    RedisClient redis = RedisClient.create("127.0.0.1", port("redis.port"));
    return (id, _) -> Long.toString(redis.incr(id)).getBytes(UTF_8);
  }

  private static Routes.Route countWithLettuce() {
    RedisURI address = RedisURI.create("127.0.0.1", port("redis.port"));
    var redis = io.lettuce.core.RedisClient.create(address).connect().sync();
    return (id, _) -> Long.toString(redis.incr(id)).getBytes(UTF_8);
  }

  private static URI upstream(String path) {
    return URI.create("http://127.0.0.1:" + port("upstream.port") + path);
  }

  private static int port(String property) {
    Integer port = Integer.getInteger(property);
    if (port == null) {
      throw new IllegalArgumentException("the system property " + property + " must be a port");
    }
    return port;
  }
}
