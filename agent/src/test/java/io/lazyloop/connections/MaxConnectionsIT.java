package io.lazyloop.connections;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The {@code max-connections} option, in child JVMs under the packaged agent. */
class MaxConnectionsIT {
  private static final String AGENT = "-javaagent:target/lazyloop.jar=strict=true,";

  @ParameterizedTest
  @ValueSource(strings = {"auto", "jdk"})
  void anAcceptWaitsUntilAConnectionIsClosedOrCollected(String backend) throws Exception {
    List<String> flags = List.of(AGENT + "max-connections=2,backend=" + backend);
    assertThat(ChildJvm.run(flags, Places.class).succeeded()).contains("done");
  }

  @Test
  void theBeginningAndTheEndAreLoggedOnce() throws Exception {
    List<String> flags = List.of(AGENT + "max-connections=1");
    assertThat(ChildJvm.run(flags, LoggedLimit.class).succeeded().lines())
        .satisfiesExactly(
            line -> assertThat(line).contains("is overloaded", "max-connections=1"),
            line -> assertThat(line).contains("has recovered"));
  }

  @Test
  void theWaitEndsAsTheWaitForAClientDoesOnStock() throws Exception {
    String stock = ChildJvm.run(List.of(), Endings.class, "idle").succeeded();
    assertThat(stock)
        .contains("Accept timed out", "ClosedByInterrupt", "accepted interrupted=true");
    List<String> flags = List.of(AGENT + "max-connections=1", "-ea", "-esa");
    assertThat(ChildJvm.run(flags, Endings.class, "full").succeeded()).isEqualTo(stock);
  }
}
