package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stacks in which Netty's loops hand requests to virtual threads. */
class NettyStacksIT extends UnderAgent {
  @ParameterizedTest
  @EnumSource(names = {"MICRONAUT", "VERTX"})
  void givesEachClientItsOwnRow(Application application) throws Exception {
    Server server = start(application, AGENT, start(Store.POSTGRESQL));

    assertServesItems(server);
    assertKind(server, ".*event[lL]oop.*", true);
    assertStopsCleanly(server);
  }

  @Test
  @Tag("large-stacks")
  void quarkusGivesEachClientItsOwnRow() throws Exception {
    givesEachClientItsOwnRow(Application.QUARKUS);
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
