package io.lazyloop.diagnostics;

import com.sun.net.httpserver.HttpServer;
import io.lazyloop.diagnostics.netty.channel.epoll.StandInLoop;
import io.lazyloop.threads.OwnScheduler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;

/** Threads of each kind that {@code top} tells apart. It ends when its standard input does. */
final class BusyProgram {
  private BusyProgram() {}

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "kinds" -> kinds();
      case "server" -> server();
      case "own-scheduler" -> ownScheduler();
      default -> throw new IllegalArgumentException(arguments[0]);
    }
    System.out.println("ready");
    System.in.read();
    System.exit(0);
  }

  /** Starts four threads that the {@code threads} option converts, and twelve virtual threads. */
  private static void kinds() throws InterruptedException {
    for (int index = 0; index < 3; index++) {
      new Thread(BusyProgram::work, "pool-7-worker-" + index).start();
    }
    new Subclass().start();
    new Thread(null, BusyProgram::work, "deep", 64 << 20).start();
    new ForkJoinPool(1).execute(BusyProgram::work);
    var perTask = Executors.newVirtualThreadPerTaskExecutor();
    var pool = Executors.newFixedThreadPool(4, Thread.ofVirtual().factory());
    for (int index = 0; index < 4; index++) {
      Thread.startVirtualThread(BusyProgram::idle);
      perTask.execute(BusyProgram::idle);
      pool.execute(BusyProgram::idle);
      Thread.startVirtualThread(() -> {}).join();
    }
  }

  /** The JDK's server under load from a green thread, beside a native transport. */
  private static void server() throws IOException {
    var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.start();
    Thread.startVirtualThread(() -> load(server.getAddress()));
    new Thread(new StandInLoop(BusyProgram::work), "native").start();
  }

  private static void ownScheduler() throws ReflectiveOperationException {
    OwnScheduler.on(Executors.newSingleThreadExecutor(task -> new Thread(task, "own")))
        .start(BusyProgram::work);
  }

  private static void load(InetSocketAddress server) {
    while (true) {
      try (var socket = new Socket(server.getAddress(), server.getPort())) {
        socket.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes(StandardCharsets.UTF_8));
        socket.getInputStream().readAllBytes();
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
      Scenarios.sleep(1);
    }
  }

  private static void work() {
    while (true) {
      Scenarios.compute(1);
      Scenarios.sleep(10);
    }
  }

  private static void idle() {
    Scenarios.sleep(Integer.MAX_VALUE);
  }

  private static final class Subclass extends Thread {
    Subclass() {
      super("subclass");
    }

    @Override
    public void run() {
      work();
    }
  }
}
