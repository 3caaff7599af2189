package io.lazyloop.net;

import static java.util.Objects.requireNonNull;

import io.lazyloop.Entrance;
import io.lazyloop.internal.Checks;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The settings of a new server, from {@link Server#builder}. */
public final class ServerBuilder {
  Server.@Nullable Handler onOpen;
  Server.Handler onExpired = _ -> {};
  @Nullable Consumer<Connection> onClose;
  @Nullable Entrance lane;
  long idleNanos = TimeUnit.SECONDS.toNanos(60);
  long requestNanos = TimeUnit.SECONDS.toNanos(30);
  long graceNanos = TimeUnit.SECONDS.toNanos(30);
  private int backlog = 4096;
  int maxConnections = Integer.MAX_VALUE;

  ServerBuilder() {}

  /**
   * Sets the lane, or band of one, that runs the handlers. Close it after the server: a server
   * whose lane is closed shuts down at its next request. By default the server has a lane of its
   * own, with 1,024 slots and as many places in its queue.
   *
   * @param lane where requests enter
   * @return this builder
   */
  public ServerBuilder lane(Entrance lane) {
    this.lane = requireNonNull(lane, "lane");
    return this;
  }

  /**
   * Sets how long a connection may go without a request or a send; by default 60 s. It is closed up
   * to a sixteenth later.
   *
   * @param timeout a positive duration
   * @return this builder
   */
  public ServerBuilder idleTimeout(Duration timeout) {
    idleNanos = Checks.positiveNanos(timeout, "idleTimeout");
    return this;
  }

  /**
   * Sets the {@linkplain Connection#restartTimeout timeout} that each request starts with, and so
   * how long a slow client can hold a slot; by default 30 s. The handler's own work does not count.
   *
   * @param timeout a positive duration
   * @return this builder
   */
  public ServerBuilder requestTimeout(Duration timeout) {
    requestNanos = Checks.positiveNanos(timeout, "requestTimeout");
    return this;
  }

  /**
   * Sets how long {@link Server#close} lets requests finish; by default 30 s.
   *
   * @param grace zero or more
   * @return this builder
   */
  public ServerBuilder shutdownGrace(Duration grace) {
    graceNanos = Checks.nonNegativeNanos(grace, "shutdownGrace");
    return this;
  }

  /**
   * Sets the most connections that are open at once, idle and closing ones included. At the limit
   * the server does not accept, and clients wait in the {@linkplain #backlog backlog}. By default
   * only the process's descriptors limit them.
   *
   * @param count at least 1
   * @return this builder
   */
  public ServerBuilder maxConnections(int count) {
    maxConnections = Checks.atLeast(1, count, "maxConnections");
    return this;
  }

  /**
   * Sets how many connections the kernel holds while the server does not accept; by default 4,096.
   * The operating system may allow fewer.
   *
   * @param connections at least 1
   * @return this builder
   */
  public ServerBuilder backlog(int connections) {
    backlog = Checks.atLeast(1, connections, "backlog");
    return this;
  }

  /**
   * Sets what runs in the lane for each new connection, before its first request: to greet, to
   * attach state or to open a send queue.
   *
   * @param action called like a handler, but need not read
   * @return this builder
   */
  public ServerBuilder onOpen(Server.Handler action) {
    onOpen = requireNonNull(action, "action");
    return this;
  }

  /**
   * Sets what to tell a client whose request passed the lane's deadline in the queue. It runs
   * without a slot, and the connection is then closed.
   *
   * @param action called in place of the handler
   * @return this builder
   */
  public ServerBuilder onExpired(Server.Handler action) {
    onExpired = requireNonNull(action, "action");
    return this;
  }

  /**
   * Sets what runs once for each accepted connection, after it has closed for whatever reason. It
   * runs without a slot, on a thread of its own.
   *
   * @param action called with the closed connection
   * @return this builder
   */
  public ServerBuilder onClose(Consumer<Connection> action) {
    onClose = requireNonNull(action, "action");
    return this;
  }

  /**
   * Starts a server.
   *
   * @param address where to listen; port 0 picks a free one
   * @param handler what serves each request
   * @return the server, already listening
   * @throws IOException if the address cannot be bound
   */
  public Server start(InetSocketAddress address, Server.Handler handler) throws IOException {
    requireNonNull(address, "address");
    requireNonNull(handler, "handler");
    Log.prepare();

    ServerSocketChannel listener = ServerSocketChannel.open();
    try {
      var server = new Server(listener.bind(address, backlog), handler, this);
      server.start();
      return server;
    } catch (IOException | RuntimeException | Error failure) {
      listener.close();
      throw failure;
    }
  }
}
