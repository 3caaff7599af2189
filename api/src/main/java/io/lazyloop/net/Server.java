package io.lazyloop.net;

import io.lazyloop.Entrance;
import io.lazyloop.Lane;
import io.lazyloop.internal.Alarm;
import io.lazyloop.internal.Drain;
import io.lazyloop.internal.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A TCP server whose handlers are plain blocking code. Each request is one task of a {@link Lane};
 * between requests a connection holds no thread and no buffer. When the lane is full the server
 * stops reading requests, so that TCP slows the clients down. It also stops accepting, unless the
 * lane has a deadline, which counts from a request's arrival.
 *
 * <p>Its threads are virtual, and do not keep the JVM alive: {@link #awaitTermination()} does.
 */
public final class Server implements AutoCloseable {
  /** Serves one request. Calls for one connection never overlap, and see each other's writes. */
  @FunctionalInterface
  public interface Handler {
    /**
     * Reads one request, whose first byte has arrived, and answers it. On return the output is
     * flushed, and the connection waits for its next request unless it was closed.
     *
     * @param client the connection, to be read and written only until this call returns
     * @throws Exception to fail the lane's task and close the connection without its unflushed
     *     output. If part of the response has gone, the connection is reset.
     */
    void handle(Connection client) throws Exception;
  }

  private static final int DEFAULT_LANE_SIZE = 1024;

  /** A sweep visits every connection, so it waits for at least this fraction of the timeout. */
  private static final int SWEEPS_PER_IDLE_TIMEOUT = 16;

  final Handler handler;
  final @Nullable Handler onOpen;
  final Handler onExpired;
  final @Nullable Consumer<Connection> onClose;
  final long requestNanos;
  private final long idleNanos;
  private final long graceNanos;
  final LaneFeeder feeder;

  private final @Nullable Lane ownLane;
  private final InetSocketAddress address;
  final Acceptor acceptor;
  private final Alarm idleAlarm = new Alarm(this::retireIdle);

  /** Filled before the threads start. */
  private final List<Watcher> watchers = new ArrayList<>();

  /** The acceptor adds, and each connection removes itself. */
  private final Set<ServedConnection> connections = ConcurrentHashMap.newKeySet();

  /** Counts the connections. The acceptor closes it as it ends. */
  private final Drain drain = new Drain();

  /** Set by {@link #shutdownNow}. */
  private volatile boolean forced;

  Server(ServerSocketChannel listener, Handler handler, ServerBuilder settings) throws IOException {
    this.handler = handler;
    onOpen = settings.onOpen;
    onExpired = settings.onExpired;
    onClose = settings.onClose;
    requestNanos = settings.requestNanos;
    idleNanos = settings.idleNanos;
    graceNanos = settings.graceNanos;
    address = (InetSocketAddress) listener.getLocalAddress();
    Entrance lane = settings.lane;
    if (lane == null) {
      ownLane =
          Lane.builder("server-" + address.getPort())
              .limit(DEFAULT_LANE_SIZE)
              .queueCapacity(DEFAULT_LANE_SIZE)
              .build();
      lane = ownLane;
    } else {
      ownLane = null;
    }
    feeder = new LaneFeeder(lane);
    acceptor = new Acceptor(listener, this, settings.maxConnections);
  }

  /** {@return a builder with the default settings} */
  public static ServerBuilder builder() {
    return new ServerBuilder();
  }

  void start() throws IOException {
    try {
      Watcher.acquireAll(watchers);
      acceptor.start();
    } catch (IOException | RuntimeException | Error failure) {
      release();
      throw failure;
    }
  }

  /** {@return where it listens, with the port that was chosen if 0 was asked for} */
  public InetSocketAddress address() {
    return address;
  }

  /** {@return the number of connections, those that are closing included} */
  public int connectionCount() {
    return connections.size();
  }

  /**
   * Stops accepting and closes the idle connections. The others close after their current request,
   * also if it still waits for the lane. Send queues are drained. This call does not wait.
   */
  public void shutdown() {
    if (acceptor.stop()) {
      connections.forEach(ServedConnection::retire);
    }
  }

  /** Stops accepting, resets every connection and interrupts the handlers. It does not wait. */
  public void shutdownNow() {
    forced = true;
    var _ = acceptor.stop();
    connections.forEach(ServedConnection::force);
  }

  /**
   * Waits until the server has been shut down, and every handler and connection has ended.
   *
   * @throws InterruptedException if interrupted first
   * @throws IllegalStateException if called by one of its handlers, which would wait for itself
   */
  public void awaitTermination() throws InterruptedException {
    checkNotWaitingForCaller();
    var _ = drain.await(Long.MAX_VALUE);
  }

  /**
   * Like {@link #awaitTermination()}, with a timeout.
   *
   * @param maxWait how long to wait
   * @return false if the time ran out
   * @throws InterruptedException if interrupted first
   * @throws IllegalStateException if called by one of its handlers, which would wait for itself
   */
  public boolean awaitTermination(Duration maxWait) throws InterruptedException {
    checkNotWaitingForCaller();
    return drain.await(TimeUnit.NANOSECONDS.convert(maxWait));
  }

  /**
   * Calls {@link #shutdown} and waits for termination. After the {@linkplain
   * ServerBuilder#shutdownGrace grace period}, or on an interrupt, it calls {@link #shutdownNow}
   * and returns. Called by one of the server's handlers or actions, it returns at once, and the
   * grace period runs all the same.
   */
  @Override
  public void close() {
    shutdown();
    if (waitsForCaller()) {
      Threads.start("grace", this::awaitGrace);
    } else {
      awaitGrace();
    }
  }

  private void awaitGrace() {
    try {
      if (drain.await(graceNanos)) {
        return;
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    shutdownNow();
  }

  private void checkNotWaitingForCaller() {
    if (waitsForCaller()) {
      throw new IllegalStateException("A handler cannot wait for its own " + this + " to end");
    }
  }

  /** Looks through the connections, so that requests pay nothing for this rare question. */
  private boolean waitsForCaller() {
    return connections.stream().anyMatch(ServedConnection::waitsForCaller);
  }

  private long retireIdle() {
    long pause = Alarm.NEVER;
    for (ServedConnection connection : connections) {
      pause = Math.min(pause, connection.retireIfIdleFor(idleNanos));
    }
    return Math.max(pause, idleNanos / SWEEPS_PER_IDLE_TIMEOUT);
  }

  /**
   * Called by the acceptor. If it throws, the socket is closed and the server has no part of it.
   */
  void adopt(Transport transport) {
    ServedConnection connection = null;
    try {
      connection = new ServedConnection(this, transport);
      connections.add(connection);
    } catch (OutOfMemoryError failure) {
      if (connection != null) {
        connections.remove(connection); // A set that fails to grow has the element already.
      }
      transport.abort();
      throw failure;
    }
    drain.tryEnter();
    idleAlarm.ensureSet(idleNanos);
    connection.start();
  }

  /** Called by the acceptor, whose last connection the shutdown may have missed. */
  void acceptorEnded() {
    connections.forEach(forced ? ServedConnection::force : ServedConnection::retire);
    if (drain.close()) {
      release();
    }
  }

  void forget(ServedConnection connection) {
    connections.remove(connection);
    acceptor.connectionEnded();
    if (drain.exit()) {
      release();
    }
  }

  private void release() {
    if (ownLane != null) {
      ownLane.shutdown();
    }
    feeder.stop();
    idleAlarm.stop();
    watchers.forEach(Watcher::release);
  }

  @Override
  public String toString() {
    return "server on " + address;
  }
}
