package io.lazyloop.net;

import static io.lazyloop.net.Loopback.LONG;
import static io.lazyloop.net.Loopback.SHORT;
import static io.lazyloop.net.Loopback.eventually;
import static io.lazyloop.net.Loopback.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.internal.link.LibraryStats;
import io.lazyloop.internal.link.Registry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ConnectionPoolTest {
  private final List<Socket> accepted = new CopyOnWriteArrayList<>();
  private final AtomicInteger ended = new AtomicInteger();
  private ServerSocket node;
  private ConnectionPool.Builder builder;

  @BeforeEach
  void startEchoNode() throws IOException {
    node = Loopback.listen();
    builder = ConnectionPool.builder(Loopback.addressOf(node)).acquireTimeout(LONG);
    var _ =
        inBackground(
            () -> {
              while (true) {
                Socket socket = node.accept();
                accepted.add(socket);
                var _ = inBackground(() -> echo(socket));
              }
            });
  }

  private long echo(Socket socket) throws IOException {
    try (socket) {
      return socket.getInputStream().transferTo(socket.getOutputStream());
    } finally {
      ended.incrementAndGet();
    }
  }

  @AfterEach
  void stopNode() throws IOException {
    node.close();
  }

  @Test
  void manyCallersShareNoMoreThanTheLimitAndGetTheirOwnAnswers() throws Exception {
    try (var pool = builder.maxConnections(3).build()) {
      List<Future<?>> callers = new ArrayList<>();
      for (int i = 0; i < 30; i++) {
        String caller = "caller " + i + " call ";
        callers.add(
            inBackground(
                () -> {
                  for (int call = 0; call < 50; call++) {
                    assertThat(ask(pool, caller + call)).isEqualTo(caller + call);
                  }
                  return null;
                }));
      }
      for (Future<?> caller : callers) {
        caller.get();
      }
      assertThat(accepted).hasSizeBetween(1, 3);
    }
  }

  @Test
  void waitersAreServedInOrderOfArrival() throws Exception {
    try (var pool = builder.maxConnections(1).build()) {
      var release = hold(pool);
      List<Integer> served = new CopyOnWriteArrayList<>();
      for (int i = 0; i < 8; i++) {
        int waiter = i;
        var _ = inBackground(() -> pool.call(_ -> served.add(waiter)));
        eventually(() -> pool.waitingCount() == waiter + 1);
      }
      release.complete(null);
      pool.run(_ -> served.add(8));
      assertThat(served).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8);
    }
  }

  @Test
  void anExpiredOrInterruptedWaiterCostsNoConnection() throws Exception {
    try (var pool = builder.maxConnections(1).acquireTimeout(SHORT).build()) {
      var release = hold(pool);
      assertThatThrownBy(() -> ask(pool, "late"))
          .isInstanceOf(ConnectionPool.ExhaustedException.class);
      assertThatThrownBy(() -> pool.call(Duration.ZERO, _ -> 1)).hasMessageContaining("for 0 ms");
      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> pool.call(LONG, _ -> 1)).hasMessageContaining("Interrupted");
      assertThat(Thread.interrupted()).isTrue();

      release.complete(null);
      String answer = pool.call(LONG, connection -> ask(connection, "next"));
      assertThat(answer).isEqualTo("next");
      assertThat(accepted).hasSize(1);
    }
  }

  @Test
  void idleConnectionsAreEvictedEveryTime() throws Exception {
    try (var pool = builder.idleTimeout(SHORT).build()) {
      for (int round = 1; round <= 2; round++) {
        int expected = round;
        assertThat(ask(pool, "hello")).isEqualTo("hello");
        eventually(() -> ended.get() == expected);
        assertThat(pool.idleCount()).isZero();
      }
    }
  }

  @Test
  void aConnectionThatTheNodeClosedIsNotLent() throws Exception {
    try (var pool = builder.maxConnections(1).build()) {
      Connection first = pool.call(connection -> connection);
      eventually(() -> accepted.size() == 1);
      accepted.getFirst().shutdownOutput();
      eventually(() -> first.input.poll() < 0);

      assertThat(ask(pool, "again")).isEqualTo("again");
      assertThat(first.transport.isOpen()).isFalse();
    }
  }

  @Test
  void aKeptConnectionCannotTouchItsSocketAgain() throws Exception {
    record Kept(Connection connection, InputStream in, OutputStream out) {}
    try (var pool = builder.maxConnections(1).build()) {
      Kept kept =
          pool.call(
              connection -> {
                connection.attach("logged in");
                return new Kept(connection, connection.in(), connection.out());
              });
      Loopback.assertRefusesUse(kept.connection, kept.in, kept.out);
      pool.run(
          next -> {
            Loopback.assertRefusesUse(kept.connection, kept.in, kept.out);
            assertThat(kept.connection.isOpen()).isFalse();
            kept.connection.close();
            kept.connection.abort();
            assertThat(ask(next, "mine")).isEqualTo("mine");
            assertThat(next.attachment()).isEqualTo("logged in");
          });
      assertThat(accepted).hasSize(1);
    }
  }

  @Test
  void aReaderThatOutlastsItsExchangeGetsNoLaterAnswer() throws Exception {
    try (var pool = builder.maxConnections(1).build()) {
      var stolen = new CompletableFuture<Object>();
      assertThatThrownBy(() -> pool.run(c -> Loopback.leaveReaderBehind(c, stolen)))
          .hasMessageContaining("another thread was still using");
      assertThat(ask(pool, "mine")).isEqualTo("mine");
      assertThat(stolen.get()).isInstanceOf(IOException.class);
    }
  }

  static Stream<Named<ConnectionPool.VoidExchange>> spoilers() {
    return Stream.of(
        Named.of("closes", Connection::close),
        Named.of("aborts", Connection::abort),
        Named.of("ends its output", Connection::shutdownOutput),
        Named.of("opens a send queue", connection -> connection.openSendQueue(1)),
        Named.of("leaves an answer unread", connection -> ask(connection, "one\ntwo")),
        Named.of(
            "swallows a timeout",
            connection -> {
              connection.restartTimeout(Duration.ofMillis(1));
              assertThatThrownBy(() -> connection.in().read())
                  .isInstanceOf(SocketTimeoutException.class);
            }));
  }

  @ParameterizedTest
  @MethodSource("spoilers")
  void aConnectionIsDiscardedIfItsExchange(ConnectionPool.VoidExchange spoiler) throws Exception {
    try (var pool = builder.maxConnections(1).build()) {
      pool.run(spoiler);
      assertThat(pool.idleCount()).isZero();
      eventually(() -> ended.get() == 1);
      assertThat(ask(pool, "fresh")).isEqualTo("fresh");
    }
  }

  @Test
  void anExceptionDiscardsTheConnectionAndReachesTheCaller() throws Exception {
    try (var pool = builder.maxConnections(1).build()) {
      var bug = new IllegalStateException();
      assertThatThrownBy(
              () ->
                  pool.run(
                      _ -> {
                        throw bug;
                      }))
          .isSameAs(bug);
      assertThat(pool.idleCount()).isZero();
      assertThat(ask(pool, "fresh")).isEqualTo("fresh");
    }
  }

  @Test
  void aSilentNodeTimesOut() {
    try (var pool = builder.exchangeTimeout(SHORT).build()) {
      assertThatThrownBy(() -> pool.run(connection -> connection.readLine(1)))
          .isInstanceOf(SocketTimeoutException.class);
    }
  }

  @Test
  void aFailedConnectCostsNoPermit() throws IOException {
    try (var reserved = new Socket()) {
      reserved.bind(Loopback.ANY_PORT);
      var refusing = (InetSocketAddress) reserved.getLocalSocketAddress();
      try (var pool = ConnectionPool.builder(refusing).maxConnections(1).build()) {
        assertThatThrownBy(() -> ask(pool, "one")).isInstanceOf(ConnectException.class);
        assertThatThrownBy(() -> ask(pool, "two")).isInstanceOf(ConnectException.class);
      }
    }
  }

  @Test
  void closingFailsEveryWaiterAndLetsTheRunningExchangeFinish() throws Exception {
    var pool = builder.maxConnections(1).build();
    var release = hold(pool);
    var waiters = Stream.generate(() -> inBackground(() -> ask(pool, "x"))).limit(3).toList();
    eventually(() -> pool.waitingCount() == 3);

    pool.close();
    waiters.forEach(waiter -> assertThatThrownBy(waiter::get).hasMessageContaining("is closed"));
    assertThat(ended).hasValue(0);
    release.complete(null);
    eventually(() -> ended.get() == 1);
  }

  @Test
  void aNestedExchangeNeedsAConnectionOfItsOwn() throws IOException {
    try (var pool = builder.maxConnections(2).acquireTimeout(Duration.ZERO).build()) {
      assertThatThrownBy(() -> pool.run(_ -> pool.run(_ -> pool.run(_ -> {}))))
          .isInstanceOf(ConnectionPool.ExhaustedException.class);
      pool.run(outer -> pool.run(inner -> assertThat(inner).isNotSameAs(outer)));

      String name = pool.stats().name();
      assertThat(pool.stats()).isEqualTo(new ConnectionPool.Stats(name, 2, 0, 2, 0, 2, 2, 1));
    }
  }

  @Test
  void metricsShowAPoolAsAPoolAndNotAsALane() {
    try (var pool = builder.build()) {
      LibraryStats listed = LibraryStats.from(Registry.SOURCE.get());
      assertThat(listed.connectionPools()).contains(pool.stats());
      assertThat(listed.lanes()).noneMatch(lane -> lane.name().equals(pool.stats().name()));
    }
  }

  /** Keeps a connection in use until the returned future completes. */
  private static CompletableFuture<Void> hold(ConnectionPool pool) {
    var held = new CompletableFuture<Void>();
    var release = new CompletableFuture<Void>();
    var _ =
        inBackground(
            () ->
                pool.call(
                    _ -> {
                      held.complete(null);
                      return release.join();
                    }));
    held.join();
    return release;
  }

  private static String ask(ConnectionPool pool, String line) throws IOException {
    return pool.call(connection -> ask(connection, line));
  }

  private static String ask(Connection connection, String line) throws IOException {
    connection.write(line + "\n");
    connection.out().flush();
    return connection.readLine(100);
  }
}
