package io.lazyloop.net;

import static io.lazyloop.net.Loopback.LONG;
import static io.lazyloop.net.Loopback.SHORT;
import static io.lazyloop.net.Loopback.eventually;
import static io.lazyloop.net.Loopback.inBackground;
import static io.lazyloop.net.Loopback.readLine;
import static io.lazyloop.net.Loopback.readRest;
import static io.lazyloop.net.Loopback.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.Entrance;
import io.lazyloop.Lane;
import io.lazyloop.Priority;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Handlers that fail or misuse their connection, and lanes that fail. */
class ServerFailureTest extends ServerFixture {
  @TempDir static Path directory;

  static Stream<Named<Server.Handler>> partsOfResponses() {
    return Stream.of(
        Named.of(
            "small pieces",
            client -> {
              for (int i = 0; i < 200; i++) {
                client.out().write(new byte[100]);
              }
            }),
        Named.of("one large piece", client -> client.out().write(new byte[20_000])),
        Named.of(
            "a flush",
            client -> {
              client.write("head");
              client.out().flush();
            }),
        Named.of(
            "a file",
            client -> {
              try (var file = FileChannel.open(Files.writeString(directory.resolve("f"), "ab"))) {
                client.sendFile(file, 0, 2);
              }
            }),
        Named.of("a send queue", client -> client.openSendQueue(10).send(new byte[10]).get()));
  }

  private static Server.Handler failingAfter(Server.Handler start) {
    return client -> {
      start.handle(client);
      throw new ProtocolException("failed");
    };
  }

  @ParameterizedTest
  @MethodSource("partsOfResponses")
  void aResponseThatIsCutOffEndsInAReset(Server.Handler part) throws IOException {
    start(failingAfter(part));
    assertThatThrownBy(() -> readRest(connect("x"))).hasMessageContaining("reset");
  }

  @Test
  void soDoesTheAnswerToAnExpiredRequest() throws Exception {
    useLane(Lane.builder("deadline").limit(1).deadline(SHORT));
    builder.onExpired(failingAfter(client -> client.out().write(new byte[20_000])));
    start();
    try (var _ = lane.enter()) {
      assertThatThrownBy(() -> readRest(connect("x"))).hasMessageContaining("reset");
    }
  }

  @Test
  void aRequestThatTheDecoratorDoesNotRunIsResetAndTheServerCarriesOn() throws IOException {
    var failing = new AtomicBoolean(true);
    useLane(
        Lane.builder("decorated")
            .taskDecorator(
                task ->
                    () -> {
                      if (failing.getAndSet(false)) {
                        throw new IllegalStateException("expected: the decorator fails once");
                      }
                      task.run();
                    }));
    start();
    assertThatThrownBy(() -> readRest(connect("x\n"))).hasMessageContaining("reset");
    var _ = connectIdle();
  }

  @Test
  void wholeResponsesSurviveALaterFailure() throws IOException {
    start(
        client -> {
          String line = client.readLine(100);
          client.write(line + "\n");
          if (line.equals("close and fail")) {
            client.close();
          }
          if (line.endsWith("fail")) {
            throw new ProtocolException("failed");
          }
        });
    assertThat(readRest(connect("one\nfail\n"))).isEqualTo("one\n");
    assertThat(readRest(connect("close and fail\n"))).isEqualTo("close and fail\n");
  }

  @Test
  void theLaneCountsFailedHandlers() throws IOException {
    useLane(Lane.builder("counting").limit(1));
    builder.lane(lane.band(Priority.LOW));
    start(
        client -> {
          String line = client.readLine(100);
          if (line.equals("interrupt")) {
            Thread.currentThread().interrupt();
          }
          if (!line.equals("hello")) {
            throw new ProtocolException("failed");
          }
          client.write("hello\n");
        });
    var _ = connectIdle();
    assertThat(readRest(connect("fail\n"))).isEmpty();
    assertThat(readRest(connect("interrupt\n"))).isEmpty();
    eventually(() -> lane.stats().running() == 0);
    assertThat(lane.stats().failed()).isEqualTo(2);
    assertThat(lane.stats().completed()).isEqualTo(1);
  }

  @Test
  void aConnectionCannotBeUsedBetweenRequests() throws Exception {
    useLane(Lane.builder("between"));
    var opened = new CompletableFuture<Connection>();
    builder.onOpen(
        client -> {
          client.attach(new DataOutputStream(client.out()));
          opened.complete(client);
        });
    start(client -> ((DataOutputStream) client.attachment()).writeBytes(client.readLine(9) + "\n"));
    Socket client = connect("");
    eventually(() -> lane.stats().completed() == 1);

    Connection kept = opened.get();
    Loopback.assertRefusesUse(kept, kept.in(), kept.out());
    assertThatIllegalStateException().isThrownBy(kept::close);
    ((DataOutputStream) kept.attachment()).close();

    send(client, "mine\n");
    assertThat(readLine(client)).isEqualTo("mine");
  }

  @Test
  void aReaderThatOutlastsItsHandlerGetsNoLaterRequest() throws Exception {
    var stolen = new CompletableFuture<Object>();
    start(
        client -> {
          var _ = client.readLine(100);
          Loopback.leaveReaderBehind(client, stolen);
        });
    assertThatThrownBy(() -> readRest(connect("x\n"))).hasMessageContaining("reset");
    assertThat(stolen.get()).isInstanceOf(IOException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLaneThatThrowsCostsOneConnection(boolean onTheFeeder) throws Exception {
    useLane(Lane.builder("faulty"));
    var faulty = new AtomicBoolean(true);
    InvocationHandler entrance =
        (_, method, arguments) -> {
          if (!faulty.get()) {
            return method.invoke(lane, arguments);
          }
          if (onTheFeeder && method.getName().equals("tryExecute")) {
            return false;
          }
          faulty.set(false);
          throw new OutOfMemoryError("no room for the task");
        };
    Class<?>[] types = {Entrance.class};
    builder.lane((Entrance) Proxy.newProxyInstance(types[0].getClassLoader(), types, entrance));
    start();
    assertThatThrownBy(() -> readRest(connect("x\n"))).hasMessageContaining("reset");
    assertThat(inBackground(this::connectIdle)).succeedsWithin(LONG);
  }
}
