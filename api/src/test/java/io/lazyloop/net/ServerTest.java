package io.lazyloop.net;

import static io.lazyloop.net.Loopback.FLOOD_BYTES;
import static io.lazyloop.net.Loopback.SHORT;
import static io.lazyloop.net.Loopback.eventually;
import static io.lazyloop.net.Loopback.inBackground;
import static io.lazyloop.net.Loopback.readLine;
import static io.lazyloop.net.Loopback.readRest;
import static io.lazyloop.net.Loopback.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.Lane;
import java.io.IOException;
import java.net.BindException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ServerTest extends ServerFixture {
  @Test
  void servesSplitAndPipelinedRequestsInOrderAfterAHalfClose() throws IOException {
    start();
    Socket client = connect("first\nsec");
    assertThat(readLine(client)).isEqualTo("first");
    String rest = IntStream.range(0, 2000).mapToObj(i -> i + "\n").collect(Collectors.joining());
    send(client, "ond\n" + rest);
    client.shutdownOutput();
    assertThat(readRest(client)).isEqualTo("second\n" + rest);
  }

  @Test
  void manyClientsGetThroughATinyLaneWithinItsLimit() throws Exception {
    useLane(Lane.builder("tiny").limit(2).queueCapacity(0));
    var running = new AtomicInteger();
    var most = new AtomicInteger();
    start(
        client -> {
          most.accumulateAndGet(running.incrementAndGet(), Math::max);
          echoLine(client);
          running.decrementAndGet();
        });
    List<Future<?>> clients = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      String name = "client " + i + " request ";
      clients.add(inBackground(() -> converse(name)));
    }
    for (Future<?> client : clients) {
      client.get();
    }
    assertThat(most.get()).isBetween(1, 2);
  }

  private Void converse(String name) throws IOException {
    Socket client = connect("");
    for (int i = 0; i < 50; i++) {
      send(client, name + i + "\n" + name + "\n");
      assertThat(readLine(client)).isEqualTo(name + i);
      assertThat(readLine(client)).isEqualTo(name);
    }
    return null;
  }

  @Test
  void aFullLaneStopsAcceptingAndReadingUntilThereIsRoom() throws Exception {
    useLane(Lane.builder("full").limit(1).queueCapacity(0));
    start();
    Socket flooder = connectIdle();
    var _ = connectAndHold();
    String line = "x".repeat(59_999) + "\n";
    int lines = FLOOD_BYTES / line.length();
    var flood =
        inBackground(
            () -> {
              send(flooder, line.repeat(lines));
              return null;
            });
    eventually(() -> lane.stats().waiting() == 1);
    List<Socket> latecomers = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      latecomers.add(connect("late\n"));
    }

    eventually(() -> parksIn("awaitOpen"));
    assertThat(flood).isNotDone();
    assertThat(server.connectionCount()).as("with one accept under way").isBetween(2, 3);

    release.countDown();
    flooder.getInputStream().skipNBytes((long) lines * line.length());
    for (Socket latecomer : latecomers) {
      assertThat(readLine(latecomer)).isEqualTo("late");
    }
  }

  @Test
  void clientsBeyondTheConnectionLimitWaitForAPlace() throws Exception {
    builder.maxConnections(2);
    start();
    Socket first = connectIdle();
    Socket second = connectIdle();
    Socket third = connect("third\n");
    Socket fourth = connect("fourth\n");
    eventually(() -> parksIn("acquire"));
    assertThat(server.connectionCount()).isEqualTo(2);

    first.close();
    assertThat(readLine(third)).isEqualTo("third");
    assertThat(fourth.getInputStream().available()).isZero();
    second.setSoLinger(true, 0);
    second.close();
    assertThat(readLine(fourth)).isEqualTo("fourth");
    server.shutdown();
    assertThat(server.awaitTermination(Loopback.LONG)).as("though it is at its limit").isTrue();
  }

  @Test
  void aRunningHandlerStillGetsItsInputWhileTheLaneIsFull() throws Exception {
    useLane(Lane.builder("full").limit(1).queueCapacity(0));
    start();
    Socket slow = connect("begun");
    eventually(() -> lane.stats().running() == 1);
    Socket next = connect("next\n");
    eventually(() -> lane.stats().waiting() == 1);

    send(slow, " and ended\n");
    assertThat(readLine(slow)).isEqualTo("begun and ended");
    assertThat(readLine(next)).isEqualTo("next");
  }

  @Test
  void anExpiredRequestIsToldAndClosed() throws Exception {
    useLane(Lane.builder("deadline").limit(1).deadline(SHORT));
    builder.onExpired(client -> client.write("busy\n"));
    start();
    try (var _ = lane.enter()) {
      assertThat(readRest(connect("too late\n"))).isEqualTo("busy\n");
    }
  }

  @Test
  void anIdleConnectionIsClosedButABusyOneIsNot() throws Exception {
    builder.idleTimeout(Duration.ofMillis(200)).onOpen(this::echoLine);
    start();
    Socket busy = connect("hold\nmore\n");
    holding.acquire();
    assertThat(readRest(connectIdle())).isEmpty();

    release.countDown();
    assertThat(readLine(busy)).isEqualTo("hold");
    assertThat(readLine(busy)).isEqualTo("more");
  }

  @Test
  void aClientThatNeverSpeaksIsClosed() throws IOException {
    builder.idleTimeout(SHORT);
    start();
    assertThat(readRest(connect(""))).isEmpty();
  }

  @Test
  void aSlowRequestLosesItsSlot() throws IOException {
    useLane(Lane.builder("one").limit(1));
    builder.requestTimeout(SHORT);
    start();
    assertThat(readRest(connect("never finished"))).isEmpty();
    var _ = connectIdle();
  }

  @Test
  void aHandlerMayAnswerATimeoutAndTheRestOfThatLineIsNoRequest() throws IOException {
    builder.requestTimeout(SHORT);
    start(
        client -> {
          try {
            echoLine(client);
          } catch (SocketTimeoutException late) {
            client.write("too slow\n");
          }
        });
    Socket client = connect("do not ");
    assertThat(readLine(client)).isEqualTo("too slow");
    send(client, "delete\n");
    assertThat(readLine(client)).isNull();
  }

  @Test
  void aClientThatDoesNotReadLosesItsSlot() throws IOException {
    var failure = new CompletableFuture<IOException>();
    builder.requestTimeout(SHORT);
    start(
        client -> {
          try {
            client.out().write(new byte[FLOOD_BYTES]);
          } catch (IOException stalled) {
            failure.complete(stalled);
          }
        });
    var _ = connect("x");
    assertThat(failure.join()).isInstanceOf(SocketTimeoutException.class);
    eventually(() -> server.connectionCount() == 0);
  }

  @Test
  void aResponseSurvivesClosingWithUnreadInput() throws Exception {
    start(
        client -> {
          client.out().write(new byte[FLOOD_BYTES]);
          client.close();
        });
    Socket client = connect("x".repeat(20_000));
    assertThat(client.getInputStream().readAllBytes().length).isEqualTo(FLOOD_BYTES);
  }

  @Test
  void aBuggyHandlerIsLoggedAndCostsOnlyItsConnection() throws IOException {
    List<String> warnings = new CopyOnWriteArrayList<>();
    Logger log = Logger.getLogger("io.lazyloop.net");
    log.setFilter(record -> !warnings.add(record.getThrown().getMessage()));
    var calls = new AtomicInteger();
    try {
      start(
          client -> {
            switch (calls.incrementAndGet()) {
              case 1 -> client.write("read nothing");
              case 2 -> throw new AssertionError("a bug");
              default -> echoLine(client);
            }
          });
      assertThat(readRest(connect("x\n"))).isEmpty();
      assertThat(readRest(connect("x\n"))).isEmpty();
      Socket quitter = connect("cut o");
      quitter.shutdownOutput();
      assertThat(readRest(quitter)).isEmpty();
      var _ = connectIdle();
    } finally {
      log.setFilter(null);
    }
    assertThat(warnings)
        .containsExactly("The handler read nothing, and would be called for ever", "a bug");
  }

  @Test
  void greetsKeepsStateAndAnnouncesEachCloseOnce() throws Exception {
    List<Object> closed = new CopyOnWriteArrayList<>();
    builder.onOpen(client -> client.write("name?\n")).onClose(c -> closed.add(c.attachment()));
    start(client -> client.attach(client.readLine(100)));
    Socket client = connect("");
    assertThat(readLine(client)).isEqualTo("name?");
    send(client, "Ada\n");
    client.close();

    eventually(() -> server.connectionCount() == 0);
    assertThat(closed).containsExactly("Ada");
  }

  @Test
  void anotherThreadPushesToAnIdleConnectionAndClosesIt() throws Exception {
    var opened = new CompletableFuture<Connection>();
    builder.onOpen(
        client -> {
          client.attach(client.openSendQueue(FLOOD_BYTES));
          opened.complete(client);
        });
    start();
    Socket client = connect("");
    var sent = ((SendQueue) opened.get().attachment()).send(new byte[FLOOD_BYTES]);
    var received = inBackground(() -> client.getInputStream().readAllBytes().length);
    opened.get().close();

    sent.get();
    assertThat(received.get()).isEqualTo(FLOOD_BYTES);
  }

  @Test
  void abortingAnIdleConnectionReleasesIt() throws Exception {
    useLane(Lane.builder("abort"));
    var opened = new CompletableFuture<Connection>();
    builder.onOpen(opened::complete);
    start();
    Socket client = connect("");
    eventually(() -> lane.stats().completed() == 1);
    opened.get().abort();
    assertThatThrownBy(() -> readRest(client)).hasMessageContaining("reset");
    eventually(() -> server.connectionCount() == 0);
  }

  @Test
  void refusesATakenAddressAndBadSettings() throws IOException {
    start();
    assertThatThrownBy(() -> builder.start(server.address(), this::echoLine))
        .isInstanceOf(BindException.class);
    assertThatThrownBy(() -> builder.idleTimeout(Duration.ZERO))
        .hasMessageContaining("idleTimeout");
    assertThatThrownBy(() -> builder.maxConnections(0)).hasMessageContaining("maxConnections");
  }

  /** Whether the acceptor is waiting in a method of this name. */
  private boolean parksIn(String method) {
    Thread acceptor = server.acceptor.thread;
    return acceptor.getState() == Thread.State.WAITING
        && Stream.of(acceptor.getStackTrace())
            .anyMatch(frame -> frame.getMethodName().equals(method));
  }
}
