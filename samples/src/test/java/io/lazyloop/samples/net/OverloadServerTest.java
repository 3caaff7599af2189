package io.lazyloop.samples.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class OverloadServerTest {
  @Test
  void answers200WhenASlotIsFree() throws IOException {
    try (var server =
        RunningSample.start("overload-server", "--slots", "1", "--work-millis", "1")) {
      for (int i = 0; i < 5; i++) {
        assertThat(server.get("/")).startsWith("HTTP/1.1 200");
      }
    }
  }

  @Test
  void refusesAllButThoseThatHoldTheSlots() throws Exception {
    try (var threads = Executors.newVirtualThreadPerTaskExecutor();
        var server =
            RunningSample.start("overload-server", "--slots", "2", "--work-millis", "600000")) {
      var answers = new ExecutorCompletionService<String>(threads);
      for (int i = 0; i < 50; i++) {
        var _ = answers.submit(() -> server.get("/"));
      }
      for (int i = 0; i < 48; i++) {
        assertThat(answers.take().get()).startsWith("HTTP/1.1 503");
      }
      assertThat(server.get("/")).startsWith("HTTP/1.1 503");
      assertThat(answers.poll()).as("an answer to one of the two").isNull();
    }
  }
}
