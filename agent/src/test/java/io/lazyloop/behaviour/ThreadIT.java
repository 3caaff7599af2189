package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Threads keep their identity, their context, their monitors and their stack traces. */
@Behaviour
@SuppressWarnings("ThreadPriorityCheck") // Yields are part of what is tested.
class ThreadIT {
  private static final ThreadLocal<Integer> LOCAL = new ThreadLocal<>();
  private static final ScopedValue<Integer> SCOPED = ScopedValue.newInstance();

  private final Object monitor = new Object();

  /** Guarded by the monitor. */
  private int turn;

  @Test
  void contextSurvivesEveryKindOfWait() throws Exception {
    Task.inParallel(
        50,
        number ->
            ScopedValue.where(SCOPED, number)
                .call(
                    () -> {
                      Thread self = Thread.currentThread();
                      assertThat(LOCAL.get()).isNull();
                      LOCAL.set(number);
                      Thread.yield();
                      Loopback.checkServed();
                      assertThat(Thread.currentThread()).isSameAs(self);
                      assertThat(LOCAL.get()).isEqualTo(number);
                      return assertThat(SCOPED.get()).isEqualTo(number);
                    }));
  }

  @Test
  void aMonitorExcludesAcrossSleepsAndYields() throws Exception {
    Task.inParallel(
        40,
        number -> {
          for (int round = 0; round < 10; round++) {
            synchronized (monitor) {
              int seen = turn;
              if (round == 0) {
                Thread.sleep(Duration.ofNanos(1000));
              }
              Thread.yield();
              turn = seen + 1;
            }
          }
        });
    assertThat(turn).isEqualTo(400);
  }

  @Test
  void waitAndNotifyPassATurnAmongGreenAndPlatformThreads() throws Exception {
    int players = 5;
    List<Task<Void>> tasks = new ArrayList<>();
    for (int player = 0; player < players; player++) {
      int first = player;
      Task.Body play =
          () -> {
            for (int mine = first; mine < 500; mine += players) {
              synchronized (monitor) {
                while (turn != mine) {
                  monitor.wait(first % 2 * 3_600_000L);
                }
                turn++;
                monitor.notifyAll();
              }
            }
          };
      tasks.add(player == 0 ? Task.goPlatform(play) : Task.go(play));
    }
    Task.joinAll(tasks);
    assertThat(turn).isEqualTo(500);
  }

  @Test
  @SuppressWarnings("WaitNotInLoop") // One wait is what is tested.
  void aWaitEndsOnTimeoutAndOnInterruptWithTheMonitorHeld() throws Exception {
    Task<Void> waiter =
        Task.go(
            () -> {
              synchronized (monitor) {
                monitor.wait(5);
                turn = 1;
                assertThatThrownBy(monitor::wait).isInstanceOf(InterruptedException.class);
                assertThat(Thread.holdsLock(monitor)).isTrue();
                assertThat(Thread.interrupted()).isFalse();
              }
            });
    Task.await("the second wait", () -> waiter.thread().getState() == Thread.State.WAITING);
    waiter.thread().interrupt();
    waiter.get();
  }

  @Test
  void anInterruptDoesNotReachTheNextThreadOnTheCarrier() throws Exception {
    Task.inParallel(
        200,
        number -> {
          assertThat(Thread.currentThread().isInterrupted()).isFalse();
          if (number % 2 == 0) {
            Thread.currentThread().interrupt();
          }
          Thread.yield();
          assertThat(Thread.currentThread().isInterrupted()).isEqualTo(number % 2 == 0);
        });
  }

  @Test
  void anUncaughtExceptionReachesItsHandlerEvenIfThatThrows() throws Exception {
    CountDownLatch handled = new CountDownLatch(4 * Run.LOOPS);
    ThreadFactory factory =
        Run.threadsUnderTest()
            .uncaughtExceptionHandler(
                (_, _) -> {
                  handled.countDown();
                  throw new IllegalStateException("from the handler");
                })
            .factory();
    for (int i = 0; i < 4 * Run.LOOPS; i++) {
      factory
          .newThread(
              () -> {
                throw new IllegalStateException("from the thread");
              })
          .start();
    }
    handled.await();
    Loopback.checkServed();
  }

  @Test
  void aTreeOfThreadsCompletes() throws Exception {
    assertThat(countLeaves(6)).isEqualTo(4096);
  }

  @Test
  void aPinnedThreadSleepsAndUsesSockets() throws Exception {
    try (Link link = Transport.TIMED_SOCKET.connect().afterShortRead()) {
      Task<Void> peer = Task.goPlatform(() -> link.far().writeByte(link.far().readLoneByte() + 1));
      Pinned.run(
          () -> {
            Thread.sleep(2);
            Thread.yield();
            link.near().writeByte(1);
            assertThat(link.near().readLoneByte()).isEqualTo(2);
            link.near().socket().setSoTimeout(2);
            assertThatThrownBy(link.near()::readLoneByte)
                .isInstanceOf(SocketTimeoutException.class);
          });
      peer.get();
    }
  }

  @Test
  void statesAndStackTracesShowHowAThreadIsBlocked(@TempDir Path folder) throws Exception {
    try (Link link = Transport.SOCKET.connect()) {
      Task<Integer> reader = Task.green(link.near()::readLoneByte).blocked();
      Task<Void> sleeper = Task.go(() -> Thread.sleep(3_600_000)).blocked();
      assertThat(reader.thread().getState())
          .isEqualTo(Run.ON_PLATFORM_THREADS ? Thread.State.RUNNABLE : Thread.State.WAITING);
      assertThat(sleeper.thread().getState()).isEqualTo(Thread.State.TIMED_WAITING);
      assertThat(reader.thread().getStackTrace())
          .extracting(StackTraceElement::getMethodName)
          .contains("readLoneByte", "read");
      Task<Integer> entrant;
      synchronized (monitor) {
        entrant =
            Task.green(
                () -> {
                  synchronized (monitor) {
                    return turn;
                  }
                });
        Task.await(
            "the thread is BLOCKED", () -> entrant.thread().getState() == Thread.State.BLOCKED);
      }
      entrant.get();
      Path dump = folder.resolve("threads.txt");
      ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
          .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
      assertThat(dump).content().contains("#" + reader.thread().threadId() + " ", "readLoneByte");
      sleeper.thread().interrupt();
    }
  }

  @Test
  void takingStackTracesRunsNoSliceTwice() throws Exception {
    int[] counts = new int[16];
    List<Task<Void>> yielders =
        Task.many(
            counts.length,
            number -> {
              for (int round = 0; round < 2000; round++) {
                counts[number]++;
                Thread.yield();
              }
            });
    Task.goPlatform(
            () -> {
              for (int round = 0;
                  round < 5000 && !yielders.stream().allMatch(Task::isDone);
                  round++) {
                assertThat(yielders.get(round % counts.length).thread().getStackTrace())
                    .isNotNull();
              }
            })
        .get();
    Task.joinAll(yielders);
    assertThat(counts).containsOnly(2000);
  }

  private static int countLeaves(int depth) throws Exception {
    if (depth == 0) {
      return 1;
    }
    AtomicInteger leaves = new AtomicInteger();
    Task.inParallel(4, _ -> leaves.addAndGet(countLeaves(depth - 1)));
    return leaves.get();
  }
}
