package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In its loom-carrier mode Micronaut runs virtual threads on its own event loops' threads. */
class MicronautIT extends UnderAgent {
  @ParameterizedTest
  @ValueSource(strings = {"threads=off", "threads=all"})
  void itsLoopsStayCarriers(String option) throws Exception {
    Server server =
        start(
            Application.MICRONAUT,
            AGENT + "," + option,
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "-Dmicronaut.netty.event-loops.default.loom-carrier=true",
            "-Dmicronaut.netty.loom-carrier.normal-warmup-tasks=0");

    List<String> answers =
        fromManyClients(
            5 * CLIENTS,
            id -> {
              var request =
                  HttpRequest.newBuilder(server.uri("/thread/" + id))
                      .timeout(Duration.ofSeconds(30));
              String answer = http.send(request.build(), BodyHandlers.ofString()).body();
              assertThat(answer).startsWith(id + " VirtualThread[");
              return answer;
            });

    assertThat(answers)
        .anyMatch(answer -> answer.matches(".*@default-.*[eE]ventLoopGroup.*"))
        .noneMatch(answer -> answer.contains("stand-in"));
    assertStopsCleanly(server);
  }
}
