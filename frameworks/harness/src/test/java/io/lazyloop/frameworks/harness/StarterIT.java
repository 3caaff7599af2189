package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.frameworks.harness.OpenClients.Phase;
import io.lazyloop.testkit.load.Work;
import java.time.Duration;
import java.util.List;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;

/** The library inside a fat jar is another copy than the agent's, in another class loader. */
class StarterIT extends UnderAgent {
  @Test
  void onlyOneOfTheFatJarsHasTheLibrary() throws Exception {
    assertThat(hasLibrary("shop-starter.jar")).isTrue();
    assertThat(hasLibrary("shop-plain.jar")).isFalse();
  }

  /** No limit is ever reached here, so only the agent's delay can lead to a refusal. */
  @Test
  void refusesAQueueInTheSchedulerAndRecovers() throws Exception {
    Server server = start(Application.SPRING_BOOT_WITH_STARTER, AGENT + ",loops=1");
    assertEchoes(server, "/echo/0");

    assertRefusesOverload(server, "/work/" + Work.stepsIn(Duration.ofMillis(1)));
    assertThat(get(server, "/hello/0")).isEqualTo("Hello, world");
    assertStopsCleanly(server);
  }

  private static void assertRefusesOverload(Server server, String path) throws Exception {
    try (var clients = new OpenClients(server.port())) {
      List<OpenClients.Call> calls;
      do {
        calls = clients.run(_ -> path, Duration.ofSeconds(10), new Phase(2000, 2));
      } while (calls.stream().noneMatch(call -> call.status == 429));
      assertThat(calls).anyMatch(call -> call.status == 200);
    }
    while (!server.output().contains("lane http has recovered")) {
      Thread.sleep(50);
    }
    assertThat(server.output()).contains("lane http is overloaded");
  }

  private static boolean hasLibrary(String name) throws Exception {
    try (JarFile jar = new JarFile(Checkout.SPRING_BOOT.resolve(name).toFile())) {
      return jar.stream()
          .anyMatch(entry -> entry.getName().startsWith("BOOT-INF/lib/lazyloop-api"));
    }
  }
}
