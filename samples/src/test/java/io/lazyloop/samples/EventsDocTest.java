package io.lazyloop.samples;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventsDocTest {
  @ParameterizedTest
  @ValueSource(strings = {"events.md", "tuning.md"})
  void theExamplesCompile(String page, @TempDir Path scratch) throws IOException {
    DocExamples.assertCompile(page, scratch, "io.lazyloop.events");
  }
}
