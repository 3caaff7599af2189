package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stacks in which Netty's loops hand requests to virtual threads. */
class NettyStacksIT extends UnderAgent {
  @ParameterizedTest
  @CsvSource({"MICRONAUT, false", "MICRONAUT, true", "VERTX, false", "VERTX, true"})
  void givesEachClientItsOwnRow(Application application, boolean green) throws Exception {
    String option = green ? ",threads=io.netty:io.vertx:io.micronaut" : "";
    Server server = start(application, AGENT + option, start(Store.POSTGRESQL));

    assertServesItems(server);
    assertKind(server, ".*event[lL]oop.*", green);
    assertStopsCleanly(server);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("large-stacks")
  void quarkusGivesEachClientItsOwnRow(boolean green) throws Exception {
    givesEachClientItsOwnRow(Application.QUARKUS, green);
  }

  @Test
  void grpcGivesEachClientItsOwnRow() throws Exception {
    Server server = start(Application.GRPC, AGENT, start(Store.POSTGRESQL));

    fromManyClients(
        CLIENTS,
        id -> {
          try (var grpc = new GrpcConnection(server.port())) {
            assertThat(grpc.ask("/thread/0")).matches(ON_A_CARRIER);
            assertThatIOException()
                .isThrownBy(() -> grpc.ask("/items/none"))
                .withMessageContaining("no answer");
            return assertThat(grpc.ask("/items/" + id)).isEqualTo("item " + id);
          }
        });
    assertKind(server, "grpc-default-worker.*", false);
    assertStopsCleanly(server);
  }
}
