package io.lazyloop.frameworks.services;

import io.helidon.http.HeaderName;
import io.helidon.http.HeaderNames;
import io.helidon.webserver.WebServer;
import io.helidon.webserver.http.Handler;
import io.helidon.webserver.http.HttpRouting;

/** The routes on Helidon SE, which gives each connection a virtual thread. */
public final class HelidonService {
  private static final HeaderName THREAD_HEADER = HeaderNames.create(Routes.THREAD_HEADER);
  private static final byte[] NO_BODY = {};

  private HelidonService() {}

  public static void main(String[] args) {
    HttpRouting.Builder routing = HttpRouting.builder();
    if (Shedding.ON) {
      routing.addFilter(new Shedding().forHelidon());
    }
    Routes.configured().forEach((name, route) -> routing.any("/" + name + "/*", handler(route)));
    Routes.announce(WebServer.builder().host("127.0.0.1").routing(routing).build().start().port());
  }

  private static Handler handler(Routes.Route route) {
    return (request, response) -> {
      byte[] body = request.content().hasEntity() ? request.content().as(byte[].class) : NO_BODY;
      byte[] answer = route.answer(Routes.idOf(request.path().path()), body);
      if (request.headers().contains(THREAD_HEADER)) {
        response.header(THREAD_HEADER, Thread.currentThread().toString());
      }
      response.send(answer);
    };
  }
}
