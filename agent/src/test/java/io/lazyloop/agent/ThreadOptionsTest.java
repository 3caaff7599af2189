package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadOptionsTest {
  @Test
  void bothAreOffByDefault() {
    assertThat(resolve("")).containsEntry("threads", "off").containsEntry("max-connections", "off");
  }

  @ParameterizedTest
  @CsvSource({
    "ALL, all",
    "Off, off",
    "' com.acme.* : -com.acme.Native ', com.acme:-com.acme.Native",
    "all:-io.netty.**:-io.netty, all:-io.netty",
    "de.bücher.Laden$Kasse, de.bücher.Laden$Kasse"
  })
  void patternsAreReadAsPeopleTypeThem(String typed, String read) {
    assertThat(resolve("threads=" + typed)).containsEntry("threads", read);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "true",
        "8",
        "-io.netty",
        "a:-all",
        "a:off",
        "a::b",
        "a:-a",
        "com..acme",
        "com/acme",
        "com.*.web",
        "a;b",
        "a b"
      })
  void aPatternThatCannotBeMeantIsRefused(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> resolve("threads=" + typed))
        .withMessageContaining("'" + typed + "' for threads");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0", "-1", "1k", "2147483648"})
  void aLimitMustBeAPositiveNumber(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> resolve("max-connections=" + typed))
        .withMessageContaining("'" + typed + "' for max-connections");
  }

  private static Map<String, String> resolve(String arguments) {
    return new Options(arguments, new Properties(), Map.of()).resolve();
  }
}
