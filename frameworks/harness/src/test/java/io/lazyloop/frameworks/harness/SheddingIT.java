package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.load.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lines that {@code docs/overload.md} gives for servers without servlets. */
class SheddingIT extends UnderAgent {
  @ParameterizedTest
  @CsvSource({"HELIDON, 429", "JDK, 429", "GRPC, had no answer"})
  void refusesAQueueInTheScheduler(Application application, String refusal) throws Exception {
    Server server = start(application, AGENT + ",loops=1,stall=1s", "-Dshed=true");
    // Clients that wait for their answers come in waves, and a lane lets a short wave through.
    String path = "/work/" + Work.stepsIn(Duration.ofMillis(20));
    var failure = new AtomicReference<IOException>();
    fromManyClients(
        CLIENTS,
        _ -> {
          try (Connection client =
              application == Application.GRPC
                  ? new GrpcConnection(server.port())
                  : new HttpConnection(server.port())) {
            while (failure.get() == null) {
              client.call(path);
            }
          } catch (IOException refused) {
            failure.compareAndSet(null, refused);
          }
          return true;
        });

    assertThat(failure.get()).hasMessageContaining(refusal);
    while (!server.output().contains("lane requests is overloaded")) {
      Thread.sleep(50);
    }
  }

  @Test
  void theDocsShowTheLinesThatAreTested() throws IOException {
    String page = Files.readString(Checkout.ROOT.resolve("docs/overload.md"));
    String source =
        "frameworks/services/src/main/java/io/lazyloop/frameworks/services/Shedding.java";
    String tested = Files.readString(Checkout.ROOT.resolve(source)).replaceAll("\\s+", " ");

    assertThat(Pattern.compile("(?s)```java(.*?)```").matcher(page).results())
        .isNotEmpty()
        .allSatisfy(block -> assertThat(tested).contains(block.group(1).replaceAll("\\s+", " ")));
  }
}
