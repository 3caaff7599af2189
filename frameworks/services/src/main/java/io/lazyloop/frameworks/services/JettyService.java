package io.lazyloop.frameworks.services;

import java.nio.ByteBuffer;
import org.eclipse.jetty.http.pathmap.PathSpec;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.PathMappingsHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.VirtualThreadPool;

/** The routes on Jetty, with the pool that runs both handlers and selectors on virtual threads. */
public final class JettyService {
  private JettyService() {}

  public static void main(String[] args) throws Exception {
    PathMappingsHandler paths = new PathMappingsHandler();
    Routes.configured()
        .forEach(
            (name, route) -> paths.addMapping(PathSpec.from("/" + name + "/*"), handler(route)));

    Server server = new Server(new VirtualThreadPool());
    ServerConnector connector = new ServerConnector(server);
    connector.setHost("127.0.0.1");
    server.addConnector(connector);
    server.setHandler(paths);
    server.start();
    Routes.announce(connector.getLocalPort());
    server.join();
  }

  private static Handler handler(Routes.Route route) {
    return new Handler.Abstract() {
      @Override
      public boolean handle(Request request, Response response, Callback done) throws Exception {
        byte[] body =
            request.getLength() > 0 ? Request.asInputStream(request).readAllBytes() : new byte[0];
        byte[] answer = route.answer(Routes.idOf(request.getHttpURI().getPath()), body);
        if (request.getHeaders().contains(Routes.THREAD_HEADER)) {
          response.getHeaders().put(Routes.THREAD_HEADER, Thread.currentThread().toString());
        }
        response.write(true, ByteBuffer.wrap(answer), done);
        return true;
      }
    };
  }
}
