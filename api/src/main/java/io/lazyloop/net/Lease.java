package io.lazyloop.net;

import io.lazyloop.internal.Drain;

/**
 * The time for which a handler or an exchange may use a connection. It counts the calls in
 * progress, so a call that races with its closing is either refused or found out.
 */
@SuppressWarnings("serial") // It is never serialised.
final class Lease extends Drain {
  /** A call in progress, as a resource. */
  interface Call extends AutoCloseable {
    @Override
    void close();
  }

  private final Call call = this::exit;

  /** Begins a call, or throws if the lease is over. */
  Call enter() {
    if (!tryEnter()) {
      throw new IllegalStateException(
          "This connection's handler or exchange has returned; only a send queue may outlast it");
    }
    return call;
  }

  /** Allows calls again, for a server's next request. It must have drained. */
  void renew() {
    setState(0);
  }
}
