package io.lazyloop.frameworks.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import redis.clients.jedis.RedisClient;

/** What each of the servers serves: ordinary blocking code, which knows nothing of lazyloop. */
final class Routes {
  /** A request with this header gets it back, with the thread that served it and its carrier. */
  static final String THREAD_HEADER = "Served-By";

  /** Answers a request, given the last segment of its path and its body. */
  interface Route {
    byte[] answer(String id, byte[] body) throws Exception;
  }

  private static final byte[] HELLO = "Hello, world".getBytes(UTF_8);

  private Routes() {}

  /** The routes by the first segment of their path. System properties say which stores exist. */
  static Map<String, Route> configured() {
    Map<String, Route> routes = new HashMap<>();
    routes.put("hello", (_, _) -> HELLO);
    routes.put("echo", (_, body) -> body);
    if (System.getProperty("log.file") != null) {
      Logger log = LoggerFactory.getLogger("requests");
      routes.put("log", (id, _) -> logAroundWait(log, id));
    }
    Integer redisPort = Integer.getInteger("redis.port");
    if (redisPort != null) {
      RedisClient redis = RedisClient.create("127.0.0.1", redisPort);
      routes.put("count", (id, _) -> Long.toString(redis.incr(id)).getBytes(UTF_8));
    }
    String database = System.getProperty("database.url");
    if (database != null) {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl(database);
      routes.put("items", (id, _) -> itemName(pool, id).getBytes(UTF_8));
    }
    Integer upstreamPort = Integer.getInteger("upstream.port");
    if (upstreamPort != null) {
      routes.put("relay", relayTo(URI.create("http://127.0.0.1:" + upstreamPort + "/echo/0")));
    }
    return Map.copyOf(routes);
  }

  static String idOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  static void announce(int port) {
    System.out.println("Server started on port " + port);
  }

  private static byte[] logAroundWait(Logger log, String id) throws InterruptedException {
    try (var _ = MDC.putCloseable("request", id)) {
      log.info("begin {}", id);
      Thread.sleep(1);
      log.info("end {}", id);
    }
    return id.getBytes(UTF_8);
  }

  private static String itemName(HikariDataSource pool, String id) throws SQLException {
    try (var connection = pool.getConnection();
        var query = connection.prepareStatement("select name from item where id = ?")) {
      query.setInt(1, Integer.parseInt(id));
      try (var rows = query.executeQuery()) {
        return rows.next() ? rows.getString(1) : "";
      }
    }
  }

  private static Route relayTo(URI upstream) {
    HttpClient client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .executor(Executors.newVirtualThreadPerTaskExecutor())
            .build();
    return (_, body) -> {
      var request = HttpRequest.newBuilder(upstream).POST(BodyPublishers.ofByteArray(body));
      return client.send(request.build(), BodyHandlers.ofByteArray()).body();
    };
  }
}
