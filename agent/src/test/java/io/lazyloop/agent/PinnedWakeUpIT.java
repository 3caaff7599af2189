package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PinnedWakeUpIT {
  @Test
  void aPinnedReaderDoesNotWaitForACore() throws Exception {
    String passedBy =
        Launch.withAgent("strict=true,loops=1").run(Program.class.getName()).quietly();
    assertThat(Integer.parseInt(passedBy)).isLessThan(Program.TASKS / 2);
  }

  /** Prints how many of a queue of computing tasks finished before a pinned reader woke. */
  static final class Program {
    static final int TASKS = 400;

    private static final CountDownLatch PINNED = new CountDownLatch(1);
    private static Socket socket;

    private static final class ReadsAsItLoads {
      static final int VALUE = read();
    }

    private Program() {}

    public static void main(String[] arguments) throws Exception {
      try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
          Socket peer = new Socket(listener.getInetAddress(), listener.getLocalPort())) {
        socket = listener.accept();
        Thread reader =
            Thread.startVirtualThread(
                () -> {
                  for (int slice = 0; slice < 5; slice++) {
                    compute();
                    yieldNow();
                  }
                  var _ = ReadsAsItLoads.VALUE;
                });
        PINNED.await();
        Semaphore finished = new Semaphore(0);
        AtomicInteger count = new AtomicInteger();
        for (int task = 0; task < TASKS; task++) {
          Thread.startVirtualThread(
              () -> {
                compute();
                count.incrementAndGet();
                finished.release();
              });
        }
        finished.acquire(5);
        Thread.sleep(3); // The event then comes in the middle of a long slice.
        peer.getOutputStream().write(1);
        reader.join();
        System.out.println(count.get());
      }
    }

    private static int read() {
      PINNED.countDown();
      try {
        return socket.getInputStream().read();
      } catch (IOException failed) {
        throw new UncheckedIOException(failed);
      }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Each yield ends a long slice.
    private static void yieldNow() {
      Thread.yield();
    }

    private static void compute() {
      for (long start = System.nanoTime(); System.nanoTime() - start < 20_000_000; ) {
        Thread.onSpinWait();
      }
    }
  }
}
