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

  private BlockingServer() {}

  /** Echoes on virtual threads. */
  public static void main(String[] args) throws IOException, InterruptedException {
    ThreadFactory threads = Thread.ofVirtual().factory();
    ServerSocket listener = start(ServerSocketFactory.getDefault(), threads, echo(1024));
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
