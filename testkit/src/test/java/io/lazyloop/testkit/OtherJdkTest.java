package io.lazyloop.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OtherJdkTest {
  @Test
  void asksTheJdkForItsVersion() throws IOException {
    OtherJdk own = OtherJdk.at(Path.of(System.getProperty("java.home")));
    assertThat(own.version()).isEqualTo(Runtime.version());
  }

  @Test
  void refusesAFolderThatHoldsNoJdk(@TempDir Path folder) {
    assertThatIOException()
        .isThrownBy(() -> OtherJdk.at(folder))
        .withMessageContaining("no bin/java");
  }
}
