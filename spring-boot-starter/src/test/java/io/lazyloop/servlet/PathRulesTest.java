package io.lazyloop.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PathRulesTest {
  @ParameterizedTest
  @CsvSource({"/a, exact", "/a/, tree", "/a/c, tree", "/a/b, deep", "/a/b/c, deep", "/ab, none"})
  void anExactPatternWinsAndThenTheLongest(String path, String rule) {
    var rules = new PathRules<>(Map.of("/a", "exact", "/a/**", "tree", "/a/b/**", "deep"), "none");

    assertThat(rules.find(path)).isEqualTo(rule);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a/**", "/a/*", "/a/**/b", "/a/{id}"})
  void aPatternThatWouldNeverMatchIsAnError(String pattern) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> OverloadFilter.builder().exempt(pattern))
        .withMessageContaining("'" + pattern + "'");
  }
}
