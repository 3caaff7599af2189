package io.lazyloop.frameworks.shop;

import java.util.concurrent.Semaphore;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Routes that wait for a backend for the given time, and use next to no CPU. */
@RestController
class BackendController {
  private final Semaphore pool = new Semaphore(10, true);
  private final JdbcClient database;

  BackendController(JdbcClient database) {
    this.database = database;
  }

  @GetMapping("/wait/{millis}")
  String unbounded(@PathVariable long millis) throws InterruptedException {
    Thread.sleep(millis);
    return "done";
  }

  @GetMapping("/pool/{millis}")
  String pooled(@PathVariable long millis) throws InterruptedException {
    pool.acquire();
    try {
      return unbounded(millis);
    } finally {
      pool.release();
    }
  }

  @GetMapping("/query/{millis}")
  String query(@PathVariable long millis) {
    return database
        .sql("select 'done' from pg_sleep(?)")
        .param(millis / 1e3)
        .query(String.class)
        .single();
  }
}
