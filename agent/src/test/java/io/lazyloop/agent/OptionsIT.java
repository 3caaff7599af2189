package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Options, as a user gives them to the packaged agent. */
class OptionsIT {
  @Test
  void argumentsWinOverPropertiesAndThoseOverTheEnvironment() throws Exception {
    assertThat(loops(Launch.withAgent("").variable("LAZYLOOP_LOOPS", "3"))).isEqualTo("lazyloop 3");
    assertThat(
            loops(Launch.withAgent("").variable("LAZYLOOP_LOOPS", "3").flags("-Dlazyloop.loops=4")))
        .isEqualTo("lazyloop 4");
    assertThat(
            loops(
                Launch.withAgent("stall=5ms, Loops = 5,")
                    .variable("LAZYLOOP_LOOPS", "3")
                    .flags("-Dlazyloop.loops=4")))
        .isEqualTo("lazyloop 5");
  }

  @Test
  void theLoopsFollowTheProcessorCountAndAnEmptyVariableIsUnset() throws Exception {
    assertThat(
            loops(
                Launch.withAgent("")
                    .flags("-XX:ActiveProcessorCount=7")
                    .variable("LAZYLOOP_LOOPS", "")))
        .isEqualTo("lazyloop 7");
  }

  @Test
  void switchedOffItLeavesTheJvmStock() throws Exception {
    assertThat(loops(Launch.withAgent("enabled=false"))).isEqualTo("stock");
    assertThat(loops(Launch.withAgent("strict=true").variable("LAZYLOOP_ENABLED", "FALSE")))
        .isEqualTo("stock");
  }

  @Test
  void anUnknownKeyIsNamedWithTheChoicesAndStopsOnlyAStrictJvm() throws Exception {
    String[] named = {"'lops'", "-javaagent", "enabled, strict, loops, stall, stall-report"};
    Launch.Ended lenient = Launch.withAgent("loops=3,lops=2").probe("loops");
    assertThat(lenient.line()).contains(named);
    assertThat(lenient.out().strip()).isEqualTo("lazyloop 3");
    assertThat(Launch.withAgent("lops=2,strict=true").probe("loops").refusal()).contains(named);
  }

  @Test
  void anUnknownVariableOrPropertyIsIgnored() throws Exception {
    assertThat(
            loops(
                Launch.withAgent("strict=true,loops=3")
                    .variable("LAZYLOOP_VERSION", "1")
                    .variable("LAZYLOOP_PORT", "tcp://127.0.0.1:80")
                    .variable("LAZYLOOP_BACKEND_PORT", "80")
                    .flags("-Dlazyloop.home=x")))
        .isEqualTo("lazyloop 3");
  }

  @Test
  void aMisspeltVariableOrPropertyIsMentionedAndStopsNothing() throws Exception {
    Launch.Ended ended =
        Launch.withAgent("strict=true,loops=3")
            .variable("LAZYLOOP_LOPS", "2")
            .flags("-Dlazyloop.maxConnection=2")
            .probe("loops");
    assertThat(ended.out()).contains("lazyloop 3");
    assertThat(ended.err().lines())
        .containsExactly(
            "lazyloop: ignoring LAZYLOOP_LOPS: did you mean the option loops?",
            "lazyloop: ignoring -Dlazyloop.maxConnection: did you mean the option max-connections?");
  }

  @Test
  void switchedOffItIgnoresEveryMistake() throws Exception {
    assertThat(
            loops(
                Launch.withAgent("lops=2,stall=never")
                    .agent(Launch.JAR, "loops=0")
                    .variable("LAZYLOOP_LOPS", "2")
                    .variable("LAZYLOOP_ENABLED", "false")))
        .isEqualTo("stock");
  }

  @Test
  void theStartCanBeLoggedInOneLine() throws Exception {
    assertThat(
            Launch.withAgent("log-start=true,max-connections=9")
                .flags("-XX:ActiveProcessorCount=3")
                .probe("loops")
                .line())
        .containsPattern("version \\d\\S+ runs with ")
        .containsPattern(" backend=(io_uring|epoll|jdk) ")
        .contains(" loops=3 ", " threads=off ", " max-connections=9");
  }

  @ParameterizedTest
  @CsvSource({
    "loops, 0, 1 to 1024",
    "loops, 99999999999, 1 to 1024",
    "stall, 2, 'us, ms or s'",
    "strict, yes, true or false",
    "backend, '', 'auto, io_uring, epoll'"
  })
  void aBadValueIsNamedWithTheChoices(String key, String value, String choices) throws Exception {
    assertThat(Launch.withAgent(key + "=" + value).probe("loops").refusal())
        .contains(key, "'" + value + "'", choices);
  }

  @Test
  void aBadValueCannotAddALineToTheMessage() throws Exception {
    assertThat(Launch.withAgent("").variable("LAZYLOOP_LOOPS", "1\n2").probe("loops").refusal())
        .contains("'1 2'");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aNamedBackendThatCannotLoadSaysWhy() throws Exception {
    assertThat(Launch.withAgent("backend=kqueue").probe("loops").refusal())
        .containsPattern("backend=kqueue cannot load: \\S");
  }

  private static String loops(Launch launch) throws Exception {
    return launch.probe("loops").quietly();
  }
}
