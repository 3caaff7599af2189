package io.lazyloop.faults;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** What {@link SandboxIT} runs in other JVMs. The argument names the program. */
final class SandboxPrograms {
  static final int UUIDS = 20;
  static final String MARK = "next-uuid";

  private SandboxPrograms() {}

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "uuids" -> {
        UUID _ = UUID.randomUUID(); // The JDK sets up its generator.
        makeUuids();
        onGreenThread(SandboxPrograms::makeUuids);
      }
      case "carriers" -> System.out.println("carriers: " + countCarriers());
      default -> System.out.println(onGreenThread(SandboxPrograms::readToAHalfClose));
    }
  }

  private static long countCarriers() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("lazyloop-carrier"))
        .count();
  }

  private static String onGreenThread(Callable<String> program) throws Exception {
    try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
      return executor.submit(program).get();
    }
  }

  /** Leaves a mark in a trace of system calls before each UUID that follows a burst and a pause. */
  private static String makeUuids() throws InterruptedException {
    for (int count = 0; count < UUIDS; count++) {
      for (int burst = 0; burst < 5; burst++) {
        UUID _ = UUID.randomUUID();
      }
      Thread.sleep(2);
      var _ = new File(MARK).exists();
      System.out.println(UUID.randomUUID());
    }
    return "";
  }

  /** The last byte and the end of the stream arrive together, so one event stands for both. */
  private static String readToAHalfClose() throws IOException, InterruptedException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket near = new Socket(listener.getInetAddress(), listener.getLocalPort());
        Socket far = listener.accept()) {
      InputStream in = near.getInputStream();
      byte[] bytes = new byte[16];
      near.setSoTimeout(20);
      try {
        return "read " + in.read(bytes) + " too early";
      } catch (SocketTimeoutException registered) {
        near.setSoTimeout(0);
      }
      far.getOutputStream().write(1);
      far.shutdownOutput();
      Thread.sleep(20); // The loop collects the event.
      LockSupport.parkNanos(1); // A sleep leaves a permit, which would end the next wait at once.
      return "read " + in.read(bytes) + " then " + in.read(bytes);
    }
  }
}
