package io.lazyloop.frameworks.services;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.Map;
import java.util.concurrent.Executor;

/**
 * The routes on plain sockets, with a thread for each connection. It has no thread of a library's,
 * so it shows a client library's cost alone. It serves only requests without a body.
 */
public final class BlockingService {
  private static final int BACKLOG = 1024;
  private static final byte[] NO_BODY = {};

  private BlockingService() {}

  public static void main(String[] args) throws IOException {
    Map<String, Routes.Route> routes = Routes.configured();
    Executor threads = Workers.configured().newExecutor();
    try (var listener = new ServerSocket(0, BACKLOG, InetAddress.getLoopbackAddress())) {
      Routes.announce(listener.getLocalPort());
      while (true) {
        Socket socket = listener.accept();
        threads.execute(() -> serve(socket, routes));
      }
    }
  }

  private static void serve(Socket socket, Map<String, Routes.Route> routes) {
    try (socket) {
      socket.setTcpNoDelay(true);
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
      var out = new BufferedOutputStream(socket.getOutputStream());
      for (String request; (request = in.readLine()) != null; ) {
        boolean wantsThread = false;
        for (String header; (header = in.readLine()) != null && !header.isEmpty(); ) {
          wantsThread |= header.startsWith(Routes.THREAD_HEADER);
        }
        String path = request.substring(request.indexOf('/') + 1, request.lastIndexOf(' '));
        Routes.Route route = routes.get(path.substring(0, path.indexOf('/')));
        if (route == null) {
          throw new IllegalArgumentException("there is no route for " + request);
        }
        byte[] answer = route.answer(Routes.idOf(path), NO_BODY);
        String thread =
            wantsThread ? Routes.THREAD_HEADER + ": " + Thread.currentThread() + "\r\n" : "";
        String head = "HTTP/1.1 200 OK\r\n" + thread + "Content-Length: " + answer.length;
        out.write((head + "\r\n\r\n").getBytes(ISO_8859_1));
        out.write(answer);
        out.flush();
      }
    } catch (SocketException _) {
      // A load generator resets its connections when its time is up.
    } catch (Exception failure) {
      throw new IllegalStateException("could not serve " + socket, failure);
    }
  }
}
