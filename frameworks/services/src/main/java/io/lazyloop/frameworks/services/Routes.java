package io.lazyloop.frameworks.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import io.lazyloop.testkit.load.Work;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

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

  /** The routes by the first segment of their path. System properties say which exist. */
  static Map<String, Route> configured() {
    Map<String, Route> routes = new HashMap<>();
    routes.put("hello", (_, _) -> HELLO);
    routes.put("echo", (_, body) -> body);
    routes.put("thread", (_, _) -> Thread.currentThread().toString().getBytes(UTF_8));
    routes.put(
        "work",
        (steps, _) -> {
          Work.perform(Long.parseLong(steps));
          return HELLO;
        });
    if (System.getProperty("log.file") != null) {
      Logger log = LoggerFactory.getLogger("requests");
      routes.put("log", (id, _) -> logAroundWait(log, id));
    }
    String database = System.getProperty("database.url");
    if (database != null) {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl(database);
      routes.put("items", (id, _) -> itemName(pool, id).getBytes(UTF_8));
    }
    String client = System.getProperty("client");
    if (client != null) {
      routes.put("call", Clients.named(client));
    } else if (System.getProperty("redis.port") != null) {
      routes.put("count", Clients.countWithJedis());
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
}
