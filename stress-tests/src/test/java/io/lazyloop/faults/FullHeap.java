package io.lazyloop.faults;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Fills the heap while parked threads get data and their timers fire. A thread may see {@link
 * OutOfMemoryError}; once there is room again, each must have its byte and the loops must work.
 */
final class FullHeap {
  private static final int CONNECTIONS = 40;

  /** Written by the main thread. */
  private static volatile Object[] ballast;

  private FullHeap() {}

  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    Storm.prepare(folder);
    try (ServerSocket listener =
        new ServerSocket(0, CONNECTIONS, InetAddress.getLoopbackAddress())) {
      round(listener, false);
      round(listener, true);
      round(listener, true);
    }
    wakeFromOutside(false);
    wakeFromOutside(true);
    System.out.println(Storm.blow(folder, 1, Duration.ZERO, List.of(Fault.NONE)));
    Recovery.check();
  }

  private static void round(ServerSocket listener, boolean fill) throws Exception {
    OutputStream[] senders = new OutputStream[CONNECTIONS];
    List<Socket> sockets = new ArrayList<>();
    List<Thread> threads = new ArrayList<>();
    AtomicInteger received = new AtomicInteger();
    for (int i = 0; i < CONNECTIONS; i++) {
      sockets.add(new Socket(listener.getInetAddress(), listener.getLocalPort()));
      senders[i] = sockets.getLast().getOutputStream();
      sockets.add(listener.accept());
      InputStream in = sockets.getLast().getInputStream();
      byte[] bytes = new byte[8];
      threads.add(startRetrying(() -> received.addAndGet(in.read(bytes))));
      long wakeAt = System.nanoTime() + MILLISECONDS.toNanos(100 + i * 20L);
      threads.add(startRetrying(() -> LockSupport.parkNanos(wakeAt - System.nanoTime())));
    }
    // The JDK itself needs room to park a thread, so all are parked before it runs out.
    while (threads.stream().anyMatch(thread -> thread.getState() == Thread.State.RUNNABLE)) {
      Thread.sleep(1);
    }
    byte[] one = new byte[1];
    senders[0].write(one);
    int sent = 1;
    if (fill) {
      fillHeap();
    }
    try {
      for (; sent < CONNECTIONS; sent++) {
        senders[sent].write(one);
        LockSupport.parkNanos(fill ? 10_000_000 : 1);
      }
    } catch (OutOfMemoryError expected) {
      // The rest are sent below.
    }
    ballast = null;
    for (; sent < CONNECTIONS; sent++) {
      senders[sent].write(one);
    }
    for (Thread thread : threads) {
      if (!thread.join(Duration.ofSeconds(30))) {
        Verdict.hung("a wake-up was lost", List.of(thread));
      }
    }
    if (received.get() != CONNECTIONS) {
      throw new AssertionError(received + " bytes arrived of " + CONNECTIONS);
    }
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  /** The heap stays full until the thread that a platform thread wakes has run. */
  private static void wakeFromOutside(boolean fill) throws InterruptedException {
    AtomicInteger told = new AtomicInteger();
    Thread freer =
        Thread.startVirtualThread(
            () -> {
              while (told.get() == 0) {
                LockSupport.park();
              }
              ballast = null;
            });
    while (freer.getState() != Thread.State.WAITING) {
      Thread.sleep(1);
    }
    ballast = new Object[1];
    if (fill) {
      fillHeap();
    }
    told.set(1);
    LockSupport.unpark(freer);
    do {
      LockSupport.parkNanos(1_000_000);
    } while (ballast != null);
    freer.join();
  }

  private static Thread startRetrying(Action action) {
    return Thread.startVirtualThread(
        () -> {
          while (true) {
            try {
              action.run();
              return;
            } catch (OutOfMemoryError full) {
              while (ballast != null) {
                Thread.onSpinWait();
              }
            } catch (Exception e) {
              Verdict.fail("on a full heap", e);
            }
          }
        });
  }

  private static void fillHeap() {
    for (int slots = 1 << 16; slots > 0; ) {
      try {
        Object[] more = new Object[slots];
        more[0] = ballast;
        ballast = more;
      } catch (OutOfMemoryError full) {
        slots /= 16;
      }
    }
  }
}
