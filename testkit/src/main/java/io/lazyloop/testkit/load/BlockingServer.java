package io.lazyloop.testkit.load;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ThreadFactory;
import javax.net.ServerSocketFactory;

/** An ordinary server: a thread for each connection, blocking calls, and nothing of lazyloop. */
public final class BlockingServer {
  /** What the server does with one connection. */
  public interface Handler {
    void serve(Socket socket) throws IOException;
  }

  /** What happens between a request and its reply, which is the same array. */
  public interface Step {
    void perform(byte[] request) throws IOException;
  }

  /** The size of a request, where a server has to tell one from the next. */
  public static final int REQUEST_BYTES = 64;

  private BlockingServer() {}

  /** Runs {@link #mixed} on virtual threads. The arguments are its two numbers of steps. */
  public static void main(String[] args) throws IOException {
    ThreadFactory threads = Thread.ofVirtual().factory();
    Handler handler = mixed(Long.parseLong(args[0]), Long.parseLong(args[1]));
    ServerSocket listener = start(ServerSocketFactory.getDefault(), threads, handler);
    ServerControl.obey(listener.getLocalPort(), threads);
  }

  /** Serves on a free loopback port, until the returned listener is closed. */
  public static ServerSocket start(
      ServerSocketFactory sockets, ThreadFactory threads, Handler handler) throws IOException {
    ServerSocket listener = sockets.createServerSocket(0, 4096, InetAddress.getLoopbackAddress());
    threads.newThread(() -> accept(listener, threads, handler)).start();
    return listener;
  }

  public static Handler echo(int bufferBytes) {
    return socket -> copy(socket.getInputStream(), socket.getOutputStream(), bufferBytes);
  }

  /** Echoes each request after so many steps of {@link Work}, which its mark chooses. */
  public static Handler mixed(long quickSteps, long slowSteps) {
    Step step =
        request ->
            Work.perform(request[LoadGenerator.MARK_OFFSET] == Load.SLOW ? slowSteps : quickSteps);
    return socket -> answer(socket, step);
  }

  /** Echoes each request of a connection after the step. */
  public static void answer(Socket socket, Step step) throws IOException {
    byte[] request = new byte[REQUEST_BYTES];
    while (socket.getInputStream().readNBytes(request, 0, request.length) == request.length) {
      step.perform(request);
      socket.getOutputStream().write(request);
    }
  }

  /** Like {@code transferTo}, whose 16 KB buffer would dwarf the rest of a connection. */
  public static void copy(InputStream in, OutputStream out, int bufferBytes) throws IOException {
    byte[] buffer = new byte[bufferBytes];
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      out.write(buffer, 0, count);
    }
  }

  private static void accept(ServerSocket listener, ThreadFactory threads, Handler handler) {
    try {
      while (true) {
        Socket socket = listener.accept();
        threads.newThread(() -> serve(socket, handler)).start();
      }
    } catch (IOException e) {
      if (!listener.isClosed()) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static void serve(Socket socket, Handler handler) {
    try (socket) {
      socket.setTcpNoDelay(true);
      handler.serve(socket);
    } catch (IOException clientLeft) {
      // The generator resets its connections after a run, and reports any that close during one.
    }
  }
}
