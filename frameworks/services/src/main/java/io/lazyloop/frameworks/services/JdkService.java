package io.lazyloop.frameworks.services;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.UnaryOperator;

/** The routes on the JDK's own server. */
public final class JdkService {
  private static final int BACKLOG = 1024;

  private JdkService() {}

  public static void main(String[] args) throws IOException {
    // Or the body, written after the headers, waits 40 ms for the client's acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), BACKLOG);
    UnaryOperator<HttpHandler> guard = Shedding.ON ? new Shedding()::forJdk : handler -> handler;
    Routes.configured()
        .forEach(
            (name, route) ->
                server.createContext("/" + name, guard.apply(call -> serve(call, route))));
    server.setExecutor(Workers.configured().newExecutor());
    server.start();
    Routes.announce(server.getAddress().getPort());
  }

  private static void serve(HttpExchange call, Routes.Route route) throws IOException {
    try (call) {
      boolean hasBody = call.getRequestMethod().equals("POST");
      byte[] body = hasBody ? call.getRequestBody().readAllBytes() : new byte[0];
      byte[] answer = route.answer(Routes.idOf(call.getRequestURI().getPath()), body);
      if (call.getRequestHeaders().containsKey(Routes.THREAD_HEADER)) {
        call.getResponseHeaders().set(Routes.THREAD_HEADER, Thread.currentThread().toString());
      }
      call.sendResponseHeaders(200, answer.length);
      call.getResponseBody().write(answer);
    } catch (Exception failure) {
      throw new IOException("could not serve " + call.getRequestURI(), failure);
    }
  }
}
