package io.lazyloop.net;

import io.lazyloop.Entrance;
import io.lazyloop.Lane;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A TCP server whose handlers are plain blocking code. Each request is one task of a {@link Lane};
 * between requests a connection holds no thread and no buffer. When the lane is full the server
 * stops accepting connections and reading requests, so that TCP slows the clients down.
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
     * @param client the connection
     * @throws Exception to close the connection without its unflushed output
     */
    void handle(Connection client) throws Exception;
  }

  private static final int DEFAULT_LANE_SIZE = 1024;

  /** A sweep visits every connection, so it waits for at least this fraction of the timeout. */
  private static final int SWEEPS_PER_IDLE_TIMEOUT = 16;

  final ServerBuilder.Settings settings;
  final LaneFeeder feeder;
  private final @Nullable Lane ownLane;
  private final InetSocketAddress address;
  private final Acceptor acceptor;
  private final CountDownLatch terminated = new CountDownLatch(1);

  /** The acceptor adds, and each connection removes itself. */
  private final Set<ServedConnection> connections = ConcurrentHashMap.newKeySet();

  /** The connections, and one for the acceptor. The acceptor raises it, and each lowers it. */
  private final AtomicInteger unfinished = new AtomicInteger(1);

  /** Set by {@link #shutdownNow}. */
  private volatile boolean forced;

  Server(ServerSocketChannel listener, ServerBuilder.Settings settings) throws IOException {
    this.settings = settings;
    address = (InetSocketAddress) listener.getLocalAddress();
    Entrance lane = settings.lane();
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
    acceptor = new Acceptor(listener, this);
  }

  /** {@return a builder with the default settings} */
  public static ServerBuilder builder() {
    return new ServerBuilder();
  }

  void start() {
    Background.start("idle-sweeper", this::sweep);
    acceptor.start();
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
   */
  public void awaitTermination() throws InterruptedException {
    terminated.await();
  }

  /**
   * Like {@link #awaitTermination()}, with a timeout.
   *
   * @param maxWait how long to wait
   * @return false if the time ran out
   * @throws InterruptedException if interrupted first
   */
  public boolean awaitTermination(Duration maxWait) throws InterruptedException {
    return terminated.await(TimeUnit.NANOSECONDS.convert(maxWait), TimeUnit.NANOSECONDS);
  }

  /**
   * Calls {@link #shutdown} and waits for termination. After the {@linkplain
   * ServerBuilder#shutdownGrace grace period}, or on an interrupt, it calls {@link #shutdownNow}
   * and returns. A handler would wait for itself here, and should call {@code shutdown}.
   */
  @Override
  public void close() {
    shutdown();
    try {
      if (terminated.await(settings.graceNanos(), TimeUnit.NANOSECONDS)) {
        return;
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    shutdownNow();
  }

  /** Called by the acceptor. */
  void adopt(Transport transport) {
    var connection = new ServedConnection(this, transport);
    connections.add(connection);
    unfinished.incrementAndGet();
    connection.start();
  }

  /** Called by the acceptor, whose last connection the shutdown may have missed. */
  void acceptorEnded() {
    connections.forEach(forced ? ServedConnection::force : ServedConnection::retire);
    finishOne();
  }

  void forget(ServedConnection connection) {
    connections.remove(connection);
    finishOne();
  }

  private void finishOne() {
    if (unfinished.decrementAndGet() > 0) {
      return;
    }
    if (ownLane != null) {
      ownLane.shutdown();
    }
    terminated.countDown();
  }

  private void sweep() {
    long timeout = settings.idleNanos();
    try {
      for (long pause = timeout; !terminated.await(pause, TimeUnit.NANOSECONDS); ) {
        pause = timeout;
        for (ServedConnection connection : connections) {
          pause = Math.min(pause, connection.retireIfIdleFor(timeout));
        }
        pause = Math.max(pause, timeout / SWEEPS_PER_IDLE_TIMEOUT);
      }
    } catch (InterruptedException stray) {
      throw new IllegalStateException("Nothing interrupts this thread", stray);
    }
  }

  @Override
  public String toString() {
    return "server on " + address;
  }
}
