package io.lazyloop.net;

import io.lazyloop.internal.OverloadLog;
import io.lazyloop.internal.Threads;
import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** The thread that accepts a server's connections, up to its limit and while the lane keeps up. */
final class Acceptor {
  private static final long RETRY_MILLIS = 50;
  private static final long BACKLOG_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long WARNING_INTERVAL_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final ServerSocketChannel listener;
  private final Server server;
  final Thread thread;

  /** One for each further connection that the limit allows. */
  private final Semaphore permits;

  private final OverloadLog log;

  /** Set by the first to shut the server down. */
  private final AtomicBoolean stopped = new AtomicBoolean();

  /** Written by the thread. */
  private long lastWarningNanos = System.nanoTime() - WARNING_INTERVAL_NANOS;

  /** When it last held clients back. Written by the thread. */
  private volatile long resumedNanos = System.nanoTime() - BACKLOG_NANOS;

  Acceptor(ServerSocketChannel listener, Server server, int maxConnections) {
    this.listener = listener;
    this.server = server;
    thread = Threads.virtual("lazyloop-acceptor", this::acceptAll);
    permits = new Semaphore(maxConnections);
    log =
        new OverloadLog(
            () -> Log.LOGGER,
            "the " + server,
            "it has reached maxConnections, and new clients wait",
            permits::hasQueuedThreads);
  }

  void start() {
    thread.start();
  }

  /** Whether a new connection may have waited in the kernel. */
  boolean mayHaveBacklog() {
    return System.nanoTime() - resumedNanos < BACKLOG_NANOS;
  }

  void connectionEnded() {
    permits.release();
  }

  /** Returns whether this was the first call. */
  boolean stop() {
    if (stopped.getAndSet(true)) {
      return false;
    }
    try {
      listener.close();
    } catch (IOException failure) {
      Log.warn("Closing the " + server + " failed", failure);
    }
    thread.interrupt();
    return true;
  }

  @SuppressWarnings("ThreadPriorityCheck") // Virtual threads are not time-sliced.
  private void acceptAll() {
    try {
      while (!stopped.get()) {
        if (!permits.tryAcquire()) {
          log.note();
          permits.acquire();
          resumedNanos = System.nanoTime();
        }
        if (server.feeder.holdsBackAccepts()) {
          server.feeder.awaitOpen();
          resumedNanos = System.nanoTime();
        }
        if (!acceptOne()) {
          permits.release();
        }
        Thread.yield(); // With a full backlog accept never parks, and the handlers need their turn.
      }
    } catch (InterruptedException stopping) {
      // Only stop interrupts.
    } finally {
      var _ = stop(); // After an unforeseen error, clients should be refused and not left waiting.
      server.acceptorEnded();
    }
  }

  /** Returns whether the server has a new connection. */
  private boolean acceptOne() throws InterruptedException {
    SocketChannel channel;
    try {
      channel = listener.accept();
    } catch (IOException | OutOfMemoryError failure) {
      // Usually the descriptors have run out. Clients wait in the backlog until some come free.
      warn(failure);
      Thread.sleep(RETRY_MILLIS);
      return false;
    }
    try {
      server.adopt(Transport.of(channel, server.requestNanos));
      return true;
    } catch (IOException alreadyReset) {
      Log.debug("A connection failed as it was accepted", alreadyReset);
    } catch (OutOfMemoryError failure) {
      warn(failure);
    }
    return false;
  }

  private void warn(Throwable failure) {
    if (!stopped.get() && System.nanoTime() - lastWarningNanos >= WARNING_INTERVAL_NANOS) {
      lastWarningNanos = System.nanoTime();
      Log.warn("The " + server + " cannot accept, and keeps trying", failure);
    }
  }
}
