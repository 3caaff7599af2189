package io.lazyloop.frameworks.micronaut;

import io.micronaut.http.MediaType;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.scheduling.TaskExecutors;
import io.micronaut.scheduling.annotation.ExecuteOn;

/** Ordinary blocking code, which knows nothing of lazyloop. */
@Controller(produces = MediaType.TEXT_PLAIN)
@ExecuteOn(TaskExecutors.BLOCKING)
class Routes {
  @Get("/hello/{id}")
  String hello(String id) {
    return "Hello, world";
  }

  /** Waits, and then names the thread that has served the request, and its carrier. */
  @Get("/thread/{id}")
  String thread(String id) throws InterruptedException {
    Thread.sleep(1);
    return id + " " + Thread.currentThread();
  }
}
