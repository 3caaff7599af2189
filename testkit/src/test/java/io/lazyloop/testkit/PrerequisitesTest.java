package io.lazyloop.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrerequisitesTest {
  public static void main(String[] arguments) {
    Prerequisites.require(true, "nothing");
    Prerequisites.require(false, "no widget");
  }

  @ParameterizedTest
  @CsvSource({"true, AssertionError", "'', TestAbortedException"})
  void aMissingPrerequisiteFailsOnlyInCi(String ci, String thrown) throws IOException {
    Outcome outcome = ChildJvm.shortLived().main(getClass()).variable("CI", ci).run();
    assertThat(outcome.output()).containsPattern(thrown + ": .*no widget");
  }
}
