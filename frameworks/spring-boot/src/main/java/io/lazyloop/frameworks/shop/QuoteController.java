package io.lazyloop.frameworks.shop;

import java.util.StringJoiner;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** Calls another service three times through Spring Boot's default client, which is the JDK's. */
@RestController
@ConditionalOnProperty("upstream.port")
class QuoteController {
  private static final int CALLS = 3;

  private final RestClient upstream;

  QuoteController(RestClient.Builder client, @Value("${upstream.port}") int port) {
    upstream = client.baseUrl("http://127.0.0.1:" + port).build();
  }

  @GetMapping("/quotes/{id}")
  String quotes() {
    StringJoiner answers = new StringJoiner("\n");
    for (int call = 0; call < CALLS; call++) {
      answers.add(upstream.get().uri("/hello/{id}", call).retrieve().body(String.class));
    }
    return answers.toString();
  }
}
