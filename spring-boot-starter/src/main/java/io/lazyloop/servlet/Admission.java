package io.lazyloop.servlet;

import io.lazyloop.Slot;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.atomic.AtomicBoolean;

/** A request that holds a slot. An asynchronous one holds it until the container completes it. */
final class Admission implements AsyncListener {
  private final Slot slot;
  private final BackendLimit backend;
  private final HttpServletResponse response;
  private final BackendLimit.Ticket ticket;

  /** Set by the first thread that ends the request. */
  private final AtomicBoolean ended = new AtomicBoolean();

  Admission(
      Slot slot, BackendLimit backend, BackendLimit.Ticket ticket, HttpServletResponse response) {
    this.slot = slot;
    this.backend = backend;
    this.ticket = ticket;
    this.response = response;
  }

  void fail() {
    slot.fail();
  }

  void end() {
    if (!ended.getAndSet(true)) {
      try (slot) {
        backend.onEnd(ticket, System.nanoTime());
        if (response.getStatus() >= HttpServletResponse.SC_INTERNAL_SERVER_ERROR) {
          fail();
        }
      }
    }
  }

  @Override
  public void onComplete(AsyncEvent event) {
    end();
  }

  /** Nothing has failed yet: a long poll answers its timeout with a success. */
  @Override
  public void onTimeout(AsyncEvent event) {}

  @Override
  public void onError(AsyncEvent event) {
    fail();
  }

  /** A further asynchronous cycle drops the listeners of the last. */
  @Override
  public void onStartAsync(AsyncEvent event) {
    event.getAsyncContext().addListener(this);
  }
}
