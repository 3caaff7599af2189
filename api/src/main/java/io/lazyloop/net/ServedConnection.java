package io.lazyloop.net;

import io.lazyloop.DroppableTask;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneRejectedException.Reason;
import io.lazyloop.internal.Arrived;
import io.lazyloop.internal.Threads;
import io.lazyloop.internal.link.AgentLink;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of one accepted connection. It has one owner at a time, who alone moves it on:
 * its idle action (see {@link SocketWaiters}), then the lane, then the handler's thread.
 *
 * <pre>
 * IDLE     input                        WAITING  offered to the lane
 * IDLE     end of input, or retired     ENDING
 * WAITING  the lane runs or expires it  RUNNING
 * WAITING  the client has reset         ENDING   found out when the lane runs it
 * WAITING  the lane has closed          ENDING
 * WAITING  the lane's decorator fails   ENDING   with a reset
 * WAITING  forced shutdown              ENDING   what the lane does later is ignored
 * RUNNING  returned, nothing buffered   IDLE
 * RUNNING  returned, more buffered      WAITING  a pipelining client takes turns like any other
 * RUNNING  failed, expired or retired   ENDING   with a reset, if it failed inside a response
 * </pre>
 */
final class ServedConnection implements DroppableTask, Arrived {
  /**
   * Closing a socket resets it if input is unread or still on its way, which destroys the response
   * that the peer has yet to read. So input is discarded until this long after the last activity.
   */
  private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** The look for a reset costs a system call, and few clients give up sooner than this. */
  private static final long RESET_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private enum State {
    IDLE,
    WAITING,
    RUNNING,
    ENDING
  }

  private final Server server;
  private final Connection connection;
  private final Transport transport;

  // Both written under this object's monitor, so that no interrupt outlives its handler.
  private State state = State.IDLE;
  private @Nullable Thread runner;

  /** The thread that closes the connection and runs {@code onClose}. Written by that thread. */
  private volatile @Nullable Thread closer;

  /** Runs in place of the first request. Written by the owner. */
  private Server.@Nullable Handler greeter;

  /** When the present request arrived. Written by the owner. */
  private long arrivalNanos;

  ServedConnection(Server server, Transport transport) {
    this.server = server;
    this.transport = transport;
    connection = new Connection(transport, true);
    greeter = server.onOpen;
  }

  void start() {
    if (greeter != null) {
      offer(AgentLink.delayNanos());
    } else {
      wake();
    }
  }

  /** The idle action. It reads here, so that the selector does not report the same bytes again. */
  private void wake() {
    try {
      if (transport.waiters.isRetired()) {
        end(false);
      } else if (server.feeder.isStalled() || pollRequest(false)) {
        offer(AgentLink.delayNanos());
      }
    } catch (RuntimeException | Error failure) {
      giveUp(failure);
    }
  }

  /** Ends the connection after a failure of the server's own, such as a full heap. */
  private void giveUp(Throwable failure) {
    try {
      transport.abort();
    } finally {
      end(true);
    }
    Log.warn("Cannot serve a connection", failure);
  }

  /** Whether a request has begun. If not, the caller is no longer the owner. */
  private boolean pollRequest(boolean mayBeAbandoned) {
    int count;
    try {
      count = connection.input.poll();
      if (count > 0 && mayBeAbandoned) {
        connection.input.checkNotReset();
      }
    } catch (IOException reset) {
      count = -1;
    }
    if (count < 0) {
      end(true);
    } else if (count == 0) {
      goIdle();
    }
    return count > 0;
  }

  private void goIdle() {
    connection.releaseBuffers();
    if (!moveTo(State.IDLE) || !transport.waiters.goIdle(this::wake)) {
      end(false);
    }
  }

  @Override
  public long arrivalNanos() {
    return arrivalNanos;
  }

  /** Nothing tells how long a first request has waited in the kernel's backlog. */
  private boolean mayBeAbandoned() {
    return System.nanoTime() - arrivalNanos > RESET_CHECK_NANOS
        || (connection.input.consumed() == 0 && server.acceptor.mayHaveBacklog());
  }

  private void offer(long waitedNanos) {
    arrivalNanos = System.nanoTime() - waitedNanos;
    if (moveTo(State.WAITING)) {
      server.feeder.offer(this);
    } else {
      end(true);
    }
  }

  /** Fails once aborted, since {@link #force} may have found the connection between two states. */
  private synchronized boolean moveTo(State next) {
    runner = null;
    if (!transport.isOpen()) {
      return false;
    }
    state = next;
    return true;
  }

  private synchronized boolean claim() {
    if (state != State.WAITING) {
      return false;
    }
    state = State.RUNNING;
    runner = Thread.currentThread();
    return true;
  }

  @Override
  public void run() {
    if (!claim()) {
      return;
    }
    try {
      Server.Handler handler = greeter;
      greeter = null;
      if (handler != null) {
        carryOn(call(handler));
      } else if (!connection.isOpen()) {
        end(false);
      } else if (pollRequest(mayBeAbandoned())) {
        carryOn(call(this::serveRequest));
      }
    } catch (RuntimeException | Error failure) {
      server.feeder.countFailure();
      giveUp(failure);
    }
  }

  private void serveRequest(Connection client) throws Exception {
    long before = client.input.consumed();
    server.handler.handle(client);
    if (client.input.consumed() > before || !client.isOpen()) {
      return;
    }
    if (!transport.isSpent()) {
      throw new IllegalStateException("The handler read nothing, and would be called for ever");
    }
    client.close(); // The handler caught a timeout inside its first line, and may have answered it.
  }

  private void carryOn(boolean succeeded) {
    if (!succeeded) {
      server.feeder.countFailure();
      end(false);
    } else if (transport.waiters.isRetired()) {
      end(false);
    } else if (connection.input.buffered() > 0) {
      offer(0);
    } else {
      goIdle();
    }
  }

  /** Whether the handler returned normally and its output is sent. */
  private boolean call(Server.Handler handler) {
    long sendsBefore = connection.sends();
    try {
      transport.restartTimeout(server.requestNanos);
      connection.lease.renew();
      handler.handle(connection);
      connection.endLease();
      return true;
    } catch (Throwable failure) {
      boolean ordinary = isOrdinary(failure);
      if (!connection.lease.close() || connection.isInsideMessageSince(sendsBefore)) {
        transport.abort(); // After a plain close, the peer would take the part for the whole.
      } else {
        connection.output.release();
      }
      if (ordinary) {
        Log.debug("The " + connection + " failed", failure);
      } else {
        Log.warn("The handler of the " + connection + " failed", failure);
      }
      return false;
    } finally {
      transport.touch();
    }
  }

  /** What a peer or a forced shutdown can cause at will must not fill the log. */
  private boolean isOrdinary(Throwable failure) {
    return failure instanceof ProtocolException
        || (transport.isSpent()
            && (failure instanceof IOException || failure instanceof InterruptedException));
  }

  @Override
  public void dropped(LaneRejectedException why) {
    if (why.reason() == Reason.CLOSED) {
      // No claim: this may be a watcher's thread, which would spin for good once interrupted.
      server.shutdown();
      end(false);
    } else if (why.reason() != Reason.EXPIRED) {
      force();
    } else if (claim()) {
      try {
        var _ = call(server.onExpired);
      } finally {
        end(false);
      }
    }
  }

  /** The lane threw instead of taking the request. It never throws, as others wait behind it. */
  void refused(Throwable failure) {
    try {
      if (failure instanceof LaneRejectedException closed && closed.reason() == Reason.CLOSED) {
        dropped(closed);
      } else {
        giveUp(failure);
      }
    } catch (RuntimeException | Error another) {
      Log.warn("A connection could not be closed", another);
    }
  }

  /** Whether the connection cannot end before the calling thread moves on. */
  boolean waitsForCaller() {
    Thread caller = Thread.currentThread();
    synchronized (this) {
      if (caller.equals(runner)) {
        return true;
      }
    }
    return caller.equals(closer) || connection.sendQueueWaitsForCaller();
  }

  /** Ends the connection after its current request, if it has one. */
  void retire() {
    transport.waiters.retire();
  }

  /** Retires it if it has been idle for too long. Returns the least time until that could be so. */
  long retireIfIdleFor(long timeoutNanos) {
    long left = timeoutNanos - transport.quietNanos();
    if (left > 0) {
      return left;
    }
    if (!connection.hasQueuedOutput()) {
      transport.waiters.retireIdle();
    }
    return timeoutNanos;
  }

  /** Resets the connection, and interrupts its handler. */
  void force() {
    transport.abort();
    synchronized (this) {
      if (runner != null) {
        runner.interrupt();
      } else if (state == State.WAITING) {
        end(true);
      }
    }
  }

  private void end(boolean inputEnded) {
    synchronized (this) {
      if (state == State.ENDING) {
        return;
      }
      state = State.ENDING;
      runner = null;
    }
    boolean lingers = !inputEnded && transport.isOpen() && transport.quietNanos() < LINGER_NANOS;
    if (lingers || connection.hasSendQueue() || server.onClose != null) {
      startCloser();
    } else {
      transport.close();
      server.forget(this);
    }
  }

  private void startCloser() {
    try {
      Threads.start("closer", this::closeSlowly);
    } catch (OutOfMemoryError full) {
      // What is queued cannot be sent, and the peer must not take the rest for all.
      transport.abort();
      announceClose();
    }
  }

  private void closeSlowly() {
    closer = Thread.currentThread();
    try {
      connection.endOutput();
      discardInput();
    } catch (IOException goneOrSilent) {
      // Either way there is nothing more to wait for. A send queue reports its own losses.
    } finally {
      transport.close();
      announceClose();
    }
  }

  private void discardInput() throws IOException {
    transport.restartTimeout(LINGER_NANOS - transport.quietNanos());
    ByteBuffer scrap = ByteBuffer.allocate(1024);
    while (transport.quietNanos() < LINGER_NANOS && transport.read(scrap) > 0) {
      scrap.clear();
    }
  }

  private void announceClose() {
    try {
      if (server.onClose != null) {
        server.onClose.accept(connection);
      }
    } catch (RuntimeException | Error failure) {
      Log.warn("onClose failed for the " + connection, failure);
    } finally {
      server.forget(this);
    }
  }
}
