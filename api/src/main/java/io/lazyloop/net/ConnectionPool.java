package io.lazyloop.net;

import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneStats;
import io.lazyloop.Slot;
import io.lazyloop.internal.Checks;
import io.lazyloop.internal.lane.Gate;
import io.lazyloop.internal.lane.Job;
import io.lazyloop.internal.link.Registry;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A bounded set of connections to one remote node, lent for one exchange at a time. Callers that
 * find all of them in use wait, first come first served, up to a deadline.
 *
 * <p>A connection is reused only if its exchange returned normally, met no error or end of input,
 * left it open and without a send queue, and left no byte unread. One that the node closes while it
 * is idle is noticed before it is lent. The node can still close it just afterwards; the pool does
 * not retry then, because only the caller knows whether a request may be sent twice.
 */
public final class ConnectionPool implements AutoCloseable {
  /**
   * A conversation with a result.
   *
   * @param <T> the result's type
   */
  @FunctionalInterface
  public interface Exchange<T extends @Nullable Object> {
    /**
     * Sends whole requests and reads their whole answers.
     *
     * @param connection the connection, not to be used after this call
     * @return the result
     * @throws IOException to discard the connection and fail the call
     */
    T over(Connection connection) throws IOException;
  }

  /** A conversation without a result. */
  @FunctionalInterface
  public interface VoidExchange {
    /**
     * Sends whole requests and reads their whole answers.
     *
     * @param connection the connection, not to be used after this call
     * @throws IOException to discard the connection and fail the call
     */
    void over(Connection connection) throws IOException;
  }

  /** Thrown when no connection came free in time. The exchange did not start. */
  public static final class ExhaustedException extends IOException {
    private static final long serialVersionUID = 1;

    private ExhaustedException(String message) {
      super(message);
    }
  }

  /**
   * A pool at about one instant. The {@code long} counts only grow.
   *
   * @param name the node, as {@code host:port}
   * @param maxConnections the most connections that may be open
   * @param running exchanges under way, those that are still connecting included
   * @param idle open connections that are not in use
   * @param waiting callers that wait for a connection
   * @param succeeded exchanges that returned
   * @param failed exchanges that threw, or could not connect
   * @param exhausted callers for whom no connection came free in time
   */
  public record Stats(
      String name,
      int maxConnections,
      int running,
      int idle,
      int waiting,
      long succeeded,
      long failed,
      long exhausted) {}

  /** The registry holds this weakly, so it lists the pool for as long as anything can use it. */
  private final Supplier<Stats> listing = this::stats;

  private final InetSocketAddress node;
  private final int maxConnections;
  private final long acquireNanos;
  private final long connectNanos;
  private final long exchangeNanos;
  private final IdleConnections idle;

  /**
   * Has a slot for each exchange, and counts them. A holder connects only if it finds nothing idle,
   * and gives its connection back before its slot, so connections never outnumber slots.
   */
  private final Gate permits;

  private ConnectionPool(Builder builder) {
    node = builder.node;
    maxConnections = builder.maxConnections;
    acquireNanos = builder.acquireNanos;
    connectNanos = builder.connectNanos;
    exchangeNanos = builder.exchangeNanos;
    idle = new IdleConnections(builder.idleNanos);
    permits = Gate.ofPermits(node.getHostString() + ":" + node.getPort(), maxConnections);
  }

  /**
   * Starts to describe a pool. Connections are opened on demand.
   *
   * @param node where they lead; an unresolved name is looked up for each new connection
   * @return a builder with the defaults
   */
  public static Builder builder(InetSocketAddress node) {
    return new Builder(Objects.requireNonNull(node, "node"));
  }

  /**
   * Runs an exchange on the calling thread.
   *
   * @param exchange the conversation
   * @throws ExhaustedException if no connection came free within the pool's acquire timeout
   * @throws IOException if the node cannot be reached, the exchange fails or the pool is closed
   */
  public void run(VoidExchange exchange) throws IOException {
    var _ =
        call(
            connection -> {
              exchange.over(connection);
              return true;
            });
  }

  /**
   * Runs an exchange on the calling thread.
   *
   * @param <T> the result's type
   * @param exchange the conversation
   * @return its result
   * @throws ExhaustedException if no connection came free within the pool's acquire timeout
   * @throws IOException if the node cannot be reached, the exchange fails or the pool is closed
   */
  public <T extends @Nullable Object> T call(Exchange<T> exchange) throws IOException {
    return call(acquireNanos, exchange);
  }

  /**
   * Runs an exchange on the calling thread, with a deadline of its own.
   *
   * @param <T> the result's type
   * @param acquireTimeout how long to wait for a connection to come free, which may be zero
   * @param exchange the conversation
   * @return its result
   * @throws ExhaustedException if none came free in that time
   * @throws IOException if the node cannot be reached, the exchange fails or the pool is closed
   */
  public <T extends @Nullable Object> T call(Duration acquireTimeout, Exchange<T> exchange)
      throws IOException {
    return call(Checks.nonNegativeNanos(acquireTimeout, "acquireTimeout"), exchange);
  }

  private <T extends @Nullable Object> T call(long nanos, Exchange<T> exchange) throws IOException {
    Slot slot = acquire(nanos);
    try {
      if (idle.isClosed()) {
        throw new IOException("The pool for " + node + " is closed");
      }
      Connection reused = idle.take();
      return lend(reused != null ? reused : Connection.open(node, connectNanos), exchange);
    } catch (Throwable failure) {
      slot.fail();
      throw failure;
    } finally {
      slot.close();
    }
  }

  private Slot acquire(long nanos) throws IOException {
    try {
      return permits.enter(Job.Kind.PERMIT, nanos);
    } catch (LaneRejectedException expired) {
      throw new ExhaustedException(
          "All %d connections to %s stayed in use for %d ms"
              .formatted(maxConnections, node, TimeUnit.NANOSECONDS.toMillis(nanos)));
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for a connection to " + node);
    }
  }

  private <T extends @Nullable Object> T lend(Connection connection, Exchange<T> exchange)
      throws IOException {
    try {
      connection.transport.restartTimeout(exchangeNanos);
      T result = exchange.over(connection);
      connection.endLease();
      if (connection.isReusable()) {
        connection.releaseBuffers();
        idle.add(connection.successor());
      } else if (connection.transport.isOpen()) {
        connection.sendAndClose();
      }
      return result;
    } catch (Throwable failure) {
      var _ = connection.lease.close();
      connection.transport.abort();
      throw failure;
    }
  }

  /** {@return the pool's size and counts} */
  public Stats stats() {
    LaneStats now = permits.lane().stats();
    return new Stats(
        now.name(),
        maxConnections,
        Math.min(now.running(), maxConnections),
        idleCount(),
        now.queued(),
        now.completed(),
        now.failed(),
        now.expired());
  }

  /** {@return the number of open connections that are not in use} */
  public int idleCount() {
    return idle.size();
  }

  /** {@return about how many callers wait for a connection} */
  public int waitingCount() {
    return permits.lane().stats().queued();
  }

  /**
   * Closes the idle connections, and fails waiting and later callers. Running exchanges finish, and
   * their connections are closed then.
   */
  @Override
  public void close() {
    Registry.CONNECTION_POOLS.remove(listing);
    idle.close();
    permits.lane().setLimit(Integer.MAX_VALUE); // Each waiter gets in, and finds the pool closed.
  }

  /** The settings of a pool. */
  public static final class Builder {
    private final InetSocketAddress node;
    private int maxConnections = 16;
    private long acquireNanos = TimeUnit.SECONDS.toNanos(5);
    private long connectNanos = TimeUnit.SECONDS.toNanos(5);
    private long exchangeNanos = TimeUnit.SECONDS.toNanos(30);
    private long idleNanos = TimeUnit.SECONDS.toNanos(30);

    private Builder(InetSocketAddress node) {
      this.node = node;
    }

    /**
     * Sets the most connections that are open at once; by default 16.
     *
     * @param count from 1 to 1,000,000
     * @return this builder
     */
    public Builder maxConnections(int count) {
      maxConnections = Checks.between(1, 1_000_000, count, "maxConnections");
      return this;
    }

    /**
     * Sets how long a caller waits for a connection to come free; by default 5 s.
     *
     * @param timeout zero or more
     * @return this builder
     */
    public Builder acquireTimeout(Duration timeout) {
      acquireNanos = Checks.nonNegativeNanos(timeout, "acquireTimeout");
      return this;
    }

    /**
     * Sets how long opening a new connection may take; by default 5 s.
     *
     * @param timeout a positive duration
     * @return this builder
     */
    public Builder connectTimeout(Duration timeout) {
      connectNanos = Checks.positiveNanos(timeout, "connectTimeout");
      return this;
    }

    /**
     * Sets the {@linkplain Connection#restartTimeout timeout} that each exchange starts with; by
     * default 30 s.
     *
     * @param timeout a positive duration
     * @return this builder
     */
    public Builder exchangeTimeout(Duration timeout) {
      exchangeNanos = Checks.positiveNanos(timeout, "exchangeTimeout");
      return this;
    }

    /**
     * Sets how long an unused connection stays open; by default 30 s. Keep it below the node's own
     * idle timeout.
     *
     * @param timeout a positive duration
     * @return this builder
     */
    public Builder idleTimeout(Duration timeout) {
      idleNanos = Checks.positiveNanos(timeout, "idleTimeout");
      return this;
    }

    /** {@return a new pool} */
    public ConnectionPool build() {
      ConnectionPool pool = new ConnectionPool(this);
      Registry.CONNECTION_POOLS.add(pool.listing);
      return pool;
    }
  }
}
