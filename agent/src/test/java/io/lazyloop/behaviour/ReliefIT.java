package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.FileInputStream;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Threads that keep their carriers do not stop the others. In each test they take every loop, and
 * let go only after other virtual threads have made progress, so a failure is a hang.
 */
@Behaviour
@AgentOnly
@SuppressWarnings("ThreadPriorityCheck") // Yields are part of what is tested.
class ReliefIT {
  private static final int MORE_THAN_LOOPS = Run.LOOPS + 2;

  /** Fewer than the 256 carriers that are allowed, with room for the loops' own. */
  private static final int MANY = 150;

  /** Set by the test's thread; by the clean-up if that is stuck. */
  private volatile boolean over;

  private final CountDownLatch released = new CountDownLatch(1);

  /** The latches of the one test that can initialise this class. */
  private static final class Initialisation {
    static final CountDownLatch BEGUN = new CountDownLatch(1);
    static final CompletableFuture<Integer> VALUE = new CompletableFuture<>();

    static int awaitValue() {
      BEGUN.countDown();
      return VALUE.join();
    }
  }

  private static final class SlowToInitialise {
    static final int VALUE = Initialisation.awaitValue();
  }

  @AfterEach
  void release() {
    over = true;
    released.countDown();
  }

  @Test
  void threadsThatCompute() throws Exception {
    servedBesideComputations(
        _ -> {
          while (!over) {
            Thread.onSpinWait();
          }
        });
  }

  @Test
  void threadsThatYield() throws Exception {
    servedBeside(
        8 * Run.LOOPS,
        _ -> {
          while (!over) {
            Thread.yield();
          }
        });
  }

  @Test
  void threadsThatWakeEachOther() throws Exception {
    servedBeside(
        MORE_THAN_LOOPS,
        _ -> {
          SynchronousQueue<Boolean> queue = new SynchronousQueue<>();
          Task<Void> partner =
              Task.go(
                  () -> {
                    while (queue.take()) {
                      queue.put(true);
                    }
                  });
          while (!over) {
            queue.put(true);
            queue.take();
          }
          queue.put(false);
          partner.get();
        });
  }

  @Test
  void threadsThatStartTheirSuccessors() throws Exception {
    servedBeside(MORE_THAN_LOOPS, _ -> startSuccessor());
  }

  @Test
  void threadsWhoseSocketsAreAlwaysReady() throws Exception {
    servedBesideComputations(
        _ -> {
          try (Link link = Transport.SOCKET.connect()) {
            while (!over) {
              link.near().writeByte(1);
              link.far().readLoneByte();
            }
          }
        });
  }

  @Test
  void threadsThatReadACachedFile(@TempDir Path folder) throws Exception {
    try (FileChannel file = FileChannel.open(Files.write(folder.resolve("file"), new byte[64]))) {
      servedBesideComputations(
          _ -> {
            while (!over) {
              file.read(ByteBuffer.allocate(64), 0);
            }
          });
    }
  }

  @Test
  void aThreadThatSpinsForTheOneItJustStarted() throws Exception {
    Task.inParallel(
        MORE_THAN_LOOPS,
        _ -> {
          Task<Integer> helper = Task.green(() -> 1);
          while (!helper.isDone() && !over) {
            Thread.onSpinWait();
          }
          assertThat(helper.isDone()).isTrue();
        });
  }

  @Test
  void aWriteIsSentAlthoughEveryoneElseComputes() throws Exception {
    try (Link link = Transport.SOCKET.connect()) {
      Task<Void> peer =
          Task.goPlatform(
              () -> {
                link.far().readFully(Run.LOOPS);
                release();
              });
      Task.inParallel(
          Run.LOOPS,
          number -> {
            link.near().writeByte(number);
            while (!over) {
              Thread.onSpinWait();
            }
          });
      peer.get();
    }
  }

  @Test
  void manyPinnedThreads() throws Exception {
    Pinned.run(() -> {});
    servedBeside(MANY, _ -> Pinned.run(released::await));
  }

  @Test
  void pinnedThreadsThatWaitForAMonitor() throws Exception {
    Object monitor = new Object();
    List<Task<Void>> entrants;
    AtomicInteger entered = new AtomicInteger();
    synchronized (monitor) {
      entrants =
          Task.many(
              MORE_THAN_LOOPS,
              _ ->
                  Pinned.run(
                      () -> {
                        synchronized (monitor) {
                          entered.incrementAndGet();
                        }
                      }));
      Task.await(
          "all wait for the monitor",
          () ->
              entrants.stream().allMatch(task -> task.thread().getState() == Thread.State.BLOCKED));
      Loopback.checkServed();
    }
    Task.joinAll(entrants);
    assertThat(entered).hasValue(MORE_THAN_LOOPS);
  }

  @Test
  void pinnedThreadsThatTalkToGreenThreads() throws Exception {
    Task.inParallel(
        MORE_THAN_LOOPS,
        number -> {
          try (Link link = Transport.SOCKET.connect()) {
            Pinned.run(
                () -> {
                  Task<Void> echo = Task.go(() -> link.far().writeByte(link.far().readLoneByte()));
                  link.near().writeByte(number);
                  assertThat(link.near().readLoneByte()).isEqualTo(number);
                  echo.get();
                });
          }
        });
  }

  @Test
  void threadsBehindAClassInitialiser() throws Exception {
    // Each wait counts as computing for a second, so the test's time grows with the threads.
    List<Task<Void>> users =
        Task.many(MORE_THAN_LOOPS + 8, _ -> assertThat(SlowToInitialise.VALUE).isEqualTo(7));
    Initialisation.BEGUN.await();
    Loopback.checkServed();
    Initialisation.VALUE.complete(7);
    Task.joinAll(users);
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void threadsInANativeCall() throws Exception {
    servedBeside(
        MORE_THAN_LOOPS,
        _ -> {
          while (!over) {
            Libc.call("usleep", 50_000);
          }
        });
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void threadsThatOpenAndReadAFifo(@TempDir Path folder) throws Exception {
    Path fifo = Libc.fifo(folder.resolve("fifo"));
    int count = 40;
    CountDownLatch started = new CountDownLatch(count);
    CountDownLatch opened = new CountDownLatch(count);
    List<Task<Void>> readers =
        Task.many(
            count,
            number -> {
              started.countDown();
              try (InputStream in =
                  number % 2 == 0
                      ? new FileInputStream(fifo.toFile())
                      : Files.newInputStream(fifo)) {
                opened.countDown();
                assertThat(in.read()).isZero();
              }
            });
    started.await();
    Loopback.checkServed();
    try (RandomAccessFile writer = new RandomAccessFile(fifo.toFile(), "rw")) {
      opened.await();
      Loopback.checkServed();
      writer.write(new byte[count]);
      Task.joinAll(readers);
    }
  }

  private void startSuccessor() {
    if (!over) {
      Thread.startVirtualThread(this::startSuccessor);
    }
  }

  /** Under stress every thread seems to compute, and so may wait for these as it would on stock. */
  private void servedBesideComputations(Task.NumberedBody endless) throws Exception {
    assumeFalse(Run.NAME.equals("stress"));
    servedBeside(Run.LOOPS, endless);
  }

  /** The nuisances have a parent of their own, or the server would be part of their batch. */
  private void servedBeside(int count, Task.NumberedBody nuisance) throws Exception {
    CountDownLatch started = new CountDownLatch(count);
    Task<Void> parent =
        Task.go(
            () ->
                Task.inParallel(
                    count,
                    number -> {
                      started.countDown();
                      nuisance.run(number);
                    }));
    started.await();
    Loopback.checkServed();
    Loopback.checkServed();
    release();
    parent.get();
  }
}
