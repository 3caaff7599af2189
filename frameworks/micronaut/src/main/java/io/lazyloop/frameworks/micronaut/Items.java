package io.lazyloop.frameworks.micronaut;

import com.zaxxer.hikari.HikariDataSource;
import io.micronaut.context.annotation.Requires;
import io.micronaut.context.annotation.Value;
import io.micronaut.http.HttpRequest;
import io.micronaut.http.HttpResponse;
import io.micronaut.http.MediaType;
import io.micronaut.http.MutableHttpResponse;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.scheduling.TaskExecutors;
import io.micronaut.scheduling.annotation.ExecuteOn;
import java.sql.SQLException;

/** Netty's loops hand each request to a virtual thread, which reads one row. */
@Controller(produces = MediaType.TEXT_PLAIN)
@ExecuteOn(TaskExecutors.BLOCKING)
@Requires(property = "database.url")
class Items {
  private static final String THREAD_HEADER = "Served-By";

  private final HikariDataSource pool = new HikariDataSource();

  Items(@Value("${database.url}") String database) {
    pool.setJdbcUrl(database);
  }

  /** Tells a client that asks which thread, on which carrier, serves its request. */
  @Get("/items/{id}")
  HttpResponse<String> item(int id, HttpRequest<?> request) throws SQLException {
    MutableHttpResponse<String> response = HttpResponse.ok(name(id));
    return request.getHeaders().contains(THREAD_HEADER)
        ? response.header(THREAD_HEADER, Thread.currentThread().toString())
        : response;
  }

  private String name(int id) throws SQLException {
    try (var connection = pool.getConnection();
        var query = connection.prepareStatement("select name from item where id = ?")) {
      query.setInt(1, id);
      try (var rows = query.executeQuery()) {
        return rows.next() ? rows.getString(1) : "";
      }
    }
  }
}
