package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Small pools behind many clients, who all arrive while the pool is still empty. */
class StoresIT extends UnderAgent {
  @ParameterizedTest
  @CsvSource({"SPRING_BOOT, off", "HELIDON, off", "HELIDON, com.zaxxer.hikari"})
  void hikariGivesEachClientItsOwnRow(Application application, String threads) throws Exception {
    Server server = start(application, AGENT + ",threads=" + threads, start(Store.POSTGRESQL));

    assertServesItems(server);
    assertStopsCleanly(server);
  }

  /**
   * A cold commons-pool2 waits for a connecting thread, which with one loop is queued behind it.
   */
  @ParameterizedTest
  @ValueSource(strings = {"auto", "1"})
  void coldJedisPoolCountsEachRequestOnce(String loops) throws Exception {
    Server server = start(Application.HELIDON, AGENT + ",loops=" + loops, start(Store.REDIS));
    int requests = 10 * CLIENTS;

    List<Integer> counts =
        fromManyClients(requests, _ -> Integer.valueOf(get(server, "/count/visits")));

    assertThat(counts)
        .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, requests).boxed().toList());
    assertStopsCleanly(server);
  }
}
