package io.lazyloop.frameworks.services;

import com.sun.net.httpserver.HttpHandler;
import io.grpc.Status;
import io.grpc.stub.ServerCalls.UnaryMethod;
import io.helidon.webserver.http.Filter;
import io.lazyloop.Lane;
import java.time.Duration;

/** The lines that {@code docs/overload.md} gives for servers without servlets. */
final class Shedding {
  static final boolean ON = Boolean.getBoolean("shed");

  private final Lane lane =
      Lane.builder("requests").limit(100_000).targetDelay(Duration.ofMillis(50)).build();

  Filter forHelidon() {
    return (chain, _, response) -> {
      try (var slot = lane.tryEnter()) {
        if (slot == null) {
          response.status(429).header("Retry-After", "1").send();
        } else {
          chain.proceed();
        }
      }
    };
  }

  HttpHandler forJdk(HttpHandler handler) {
    return exchange -> {
      try (exchange;
          var slot = lane.tryEnter()) {
        if (slot == null) {
          exchange.getResponseHeaders().set("Retry-After", "1");
          exchange.sendResponseHeaders(429, -1);
        } else {
          handler.handle(exchange);
        }
      }
    };
  }

  <Q, A> UnaryMethod<Q, A> forGrpc(UnaryMethod<Q, A> method) {
    return (request, client) -> {
      try (var slot = lane.tryEnter()) {
        if (slot == null) {
          client.onError(Status.RESOURCE_EXHAUSTED.asException());
        } else {
          method.invoke(request, client);
        }
      }
    };
  }
}
