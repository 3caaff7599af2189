package io.lazyloop.net;

import static io.lazyloop.net.Loopback.FLOOD_BYTES;
import static io.lazyloop.net.Loopback.LONG;
import static io.lazyloop.net.Loopback.SHORT;
import static io.lazyloop.net.Loopback.eventually;
import static io.lazyloop.net.Loopback.readRest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.Entrance;
import io.lazyloop.Lane;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class ServerShutdownTest extends ServerFixture {
  @Test
  void finishesRunningQueuedAndStalledRequestsAndClosesIdleConnections() throws Exception {
    useLane(Lane.builder("drain").limit(1).queueCapacity(1));
    start();
    Socket idle = connectIdle();
    Socket running = connectAndHold();
    Socket queued = connect("queued\n");
    eventually(() -> lane.stats().queued() == 1);
    Socket stalled = connect("stalled\n");
    eventually(() -> lane.stats().waiting() == 1);

    server.shutdown();
    assertThat(readRest(idle)).isEmpty();
    assertThat(server.awaitTermination(SHORT)).isFalse();
    release.countDown();
    assertThat(readRest(running)).isEqualTo("hold\n");
    assertThat(readRest(queued)).isEqualTo("queued\n");
    assertThat(readRest(stalled)).isEqualTo("stalled\n");
    assertThat(server.awaitTermination(LONG)).as("though no client closed").isTrue();
    assertThat(lane.isShutdown()).isFalse();
  }

  @Test
  void drainsSendQueues() throws Exception {
    var queued = new CountDownLatch(1);
    builder.onOpen(
        client -> {
          var _ = client.openSendQueue(FLOOD_BYTES).send(new byte[FLOOD_BYTES]);
          queued.countDown();
        });
    start();
    Socket client = connect("");
    queued.await();
    server.shutdown();
    assertThat(client.getInputStream().readAllBytes().length).isEqualTo(FLOOD_BYTES);
  }

  @Test
  void closeInterruptsHandlersAfterTheGracePeriod() throws Exception {
    builder.shutdownGrace(SHORT);
    start();
    Socket running = connectAndHold();
    server.close();
    assertThat(server.awaitTermination(LONG)).isTrue();
    assertThatThrownBy(() -> readRest(running)).hasMessageContaining("reset");
  }

  @Test
  void aHandlerThatClosesItsServerStillAnswers() throws Exception {
    builder.shutdownGrace(LONG.multipliedBy(10));
    start(
        client -> {
          assertThatThrownBy(server::awaitTermination).hasMessageContaining("its own server");
          assertThatThrownBy(() -> server.awaitTermination(LONG)).hasMessageContaining("its own");
          server.close();
          echoLine(client);
        });
    assertThat(readRest(connect("bye\n"))).isEqualTo("bye\n");
    assertThat(server.awaitTermination(LONG)).isTrue();
  }

  @Test
  void theGracePeriodRunsAfterAHandlersClose() throws Exception {
    builder.shutdownGrace(SHORT);
    start(
        client -> {
          server.close();
          echoLine(client);
        });
    Socket running = connect("hold\n");
    assertThat(server.awaitTermination(LONG)).isTrue();
    assertThatThrownBy(() -> readRest(running)).hasMessageContaining("reset");
  }

  @Test
  void onCloseMayCloseTheServer() throws Exception {
    builder.shutdownGrace(LONG.multipliedBy(10)).onClose(_ -> server.close());
    start();
    connectIdle().close();
    assertThat(server.awaitTermination(LONG)).isTrue();
  }

  @Test
  void theActionOfASentMessageMayCloseTheServer() throws Exception {
    var queued = new CompletableFuture<Void>();
    builder.shutdownGrace(LONG.multipliedBy(10));
    builder.onOpen(
        client -> {
          SendQueue queue = client.openSendQueue(FLOOD_BYTES + 1);
          var _ = queue.send(new byte[FLOOD_BYTES]).thenRun(server::close);
          var _ = queue.send(new byte[1]);
          queued.complete(null);
        });
    start();
    Socket client = connect("");
    queued.get();
    assertThat(client.getInputStream().readAllBytes().length).isEqualTo(FLOOD_BYTES + 1);
  }

  @Test
  void aForcedShutdownDoesNotWaitForALaneThatOthersFill() throws Exception {
    useLane(Lane.builder("shared").limit(1).queueCapacity(1));
    start();
    try (var _ = lane.enter()) {
      var clients = List.of(connect("queued\n"), connect("stalled\n"));
      eventually(() -> lane.stats().waiting() == 1);
      server.shutdownNow();
      assertThat(server.awaitTermination(LONG)).isTrue();
      clients.forEach(c -> assertThatThrownBy(() -> readRest(c)).hasMessageContaining("reset"));
    }
  }

  @Test
  void aClosedLaneShutsTheServerDown() throws Exception {
    useLane(Lane.builder("closed"));
    start();
    lane.close();
    try (Socket client = connect("x\n")) {
      assertThat(readRest(client)).isEmpty();
    }
    assertThat(server.awaitTermination(LONG)).isTrue();
  }

  @Test
  void aForcedShutdownSparesTheWatcherThatFoundTheLaneClosed() throws Exception {
    useLane(Lane.builder("closed"));
    var poster = new AtomicReference<Thread>();
    InvocationHandler tryExecute =
        (_, _, arguments) -> {
          poster.set(Thread.currentThread());
          return lane.tryExecute((Runnable) arguments[0]);
        };
    Class<?>[] types = {Entrance.class};
    builder.lane((Entrance) Proxy.newProxyInstance(types[0].getClassLoader(), types, tryExecute));
    var lastServed = new AtomicReference<Connection>();
    start(
        client -> {
          lastServed.set(client);
          echoLine(client);
        });
    Socket late = connectIdle();
    var _ = connectIdle();
    lane.close();
    poster.set(null);

    // Holds the watcher up in the middle of the shutdown that the closed lane causes.
    synchronized (lastServed.get().transport.waiters) {
      Loopback.send(late, "x\n");
      eventually(() -> poster.get() != null && poster.get().getState() == Thread.State.BLOCKED);
      server.shutdownNow();
    }
    assertThat(server.awaitTermination(LONG)).isTrue();
    assertThat(poster.get().isInterrupted()).as("%s is interrupted", poster.get()).isFalse();
  }

  @Test
  void thePortIsFreeAfterClose() throws Exception {
    start();
    connectIdle().close();
    server.close();
    server = builder.start(server.address(), this::echoLine);
    var _ = connectIdle();
  }
}
