package io.lazyloop.samples;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackpressureDocTest {
  @Test
  void examplesCompile(@TempDir Path scratch) throws IOException {
    DocExamples.assertCompile("backpressure.md", scratch);
  }
}
