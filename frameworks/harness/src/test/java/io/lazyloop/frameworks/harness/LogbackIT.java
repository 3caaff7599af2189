package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LogbackIT extends UnderAgent {
  @Test
  void everyLineArrivesWholeAndWithItsOwnContext() throws Exception {
    Path direct = rig.folder().resolve("requests.log");
    Server server =
        start(
            Application.HELIDON,
            AGENT,
            "-Dlogback.configurationFile=logback-files.xml",
            "-Dlog.file=" + direct);
    int requests = 5 * CLIENTS;

    fromManyClients(requests, id -> get(server, "/log/" + id));
    assertStopsCleanly(server); // which drains the asynchronous appender

    List<String> expected =
        IntStream.range(0, requests)
            .boxed()
            .flatMap(id -> List.of(id + " begin " + id, id + " end " + id).stream())
            .toList();
    for (Path file : List.of(direct, Path.of(direct + ".async"))) {
      assertThat(Files.readAllLines(file)).containsExactlyInAnyOrderElementsOf(expected);
    }
  }
}
