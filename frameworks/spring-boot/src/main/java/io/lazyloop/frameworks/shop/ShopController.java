package io.lazyloop.frameworks.shop;

import io.lazyloop.testkit.load.Work;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ShopController {
  private final JdbcClient database;

  ShopController(JdbcClient database) {
    this.database = database;
  }

  @GetMapping("/hello/{id}")
  String hello() {
    return "Hello, world";
  }

  @GetMapping("/work/{steps}")
  String work(@PathVariable long steps) {
    Work.perform(steps);
    return "done";
  }

  @PostMapping("/echo/{id}")
  byte[] echo(HttpServletRequest request) throws IOException {
    return request.getInputStream().readAllBytes();
  }

  @GetMapping("/items/{id}")
  String itemName(@PathVariable int id) {
    return database
        .sql("select name from item where id = ?")
        .param(id)
        .query(String.class)
        .single();
  }

  /** Sends its headers at once and then waits for the body, so the client decides when it ends. */
  @PostMapping("/uploads")
  void upload(HttpServletRequest request, HttpServletResponse response) throws IOException {
    response.flushBuffer();
    request.getInputStream().transferTo(response.getOutputStream());
  }
}
