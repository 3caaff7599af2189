package io.lazyloop.samples;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerDocTest {
  @Test
  void theExamplesCompile(@TempDir Path scratch) throws IOException {
    DocExamples.assertCompile("server.md", scratch, "io.lazyloop.net");
  }
}
