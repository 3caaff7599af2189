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
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ThreadPool;
import org.eclipse.jetty.util.thread.VirtualThreadPool;

/** The routes on Jetty. */
public final class JettyService {
  private JettyService() {}

  public static void main(String[] args) throws Exception {
    PathMappingsHandler paths = new PathMappingsHandler();
    Routes.configured()
        .forEach(
            (name, route) -> paths.addMapping(PathSpec.from("/" + name + "/*"), handler(route)));

    Server server = new Server(newPool());
    ServerConnector connector = new ServerConnector(server);
    connector.setHost("127.0.0.1");
    server.addConnector(connector);
    server.setHandler(paths);
    server.start();
    Routes.announce(connector.getLocalPort());
    server.join();
  }

  /**
   * A {@code VirtualThreadPool} runs both handlers and selectors on virtual threads. A {@code
   * QueuedThreadPool} runs the selectors on its own platform threads, wherever the handlers run.
   */
  private static ThreadPool newPool() {
    if (Workers.configured() == Workers.PLATFORM) {
      return new QueuedThreadPool();
    }
    if (!Boolean.getBoolean("jetty.queued")) {
      return new VirtualThreadPool();
    }
    QueuedThreadPool pool = new QueuedThreadPool();
    pool.setVirtualThreadsExecutor(Workers.VIRTUAL.newExecutor());
    return pool;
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
