package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("large-stacks")
class CatalogueIT extends UnderAgent {
  @Test
  @Timeout(value = 2, unit = TimeUnit.MINUTES)
  void countsLogsAndMeasuresEachView() throws Exception {
    Server server =
        start(Application.SPRING_CATALOGUE, AGENT, start(Store.POSTGRESQL), start(Store.REDIS));
    int views = 5 * CLIENTS;

    List<String> answers = fromManyClients(views, _ -> body(server, "/items/7"));

    assertThat(answers)
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(1, views)
                .mapToObj("{\"id\":7,\"name\":\"item 7\",\"views\":%d}"::formatted)
                .toList());
    assertThat(body(server, "/actuator/metrics/http.server.requests")).contains("/items/{id}");
    assertStopsCleanly(server);
    Path log = rig.folder().resolve("catalogue-" + server.process().pid() + ".log");
    assertThat(Files.readAllLines(log))
        .filteredOn(line -> line.contains("item 7 has had"))
        .hasSize(views);
  }

  private String body(Server server, String path) throws Exception {
    return http.send(HttpRequest.newBuilder(server.uri(path)).build(), BodyHandlers.ofString())
        .body();
  }
}
