package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import com.sun.net.httpserver.HttpServer;
import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** {@code ThreadMXBean} knows the threads that were written as platform threads. */
@Behaviour
@SuppressWarnings({"LockNotBeforeTry", "WaitNotInLoop", "ThreadPriorityCheck"})
class ThreadBeanIT {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final CountDownLatch over = new CountDownLatch(1);
  private final Object monitor = new Object();
  private final ReentrantLock lock = new ReentrantLock();

  @AfterEach
  void release() {
    over.countDown();
  }

  @Test
  void aLibrarysIoThreadIsListed() throws Exception {
    var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.start();
    try {
      Task.await(
          "the dispatcher is seen at work",
          () ->
              Arrays.stream(THREADS.dumpAllThreads(true, true))
                  .anyMatch(
                      info ->
                          info.getThreadName().equals("HTTP-Dispatcher")
                              && Arrays.toString(info.getStackTrace()).contains("doSelect")));
    } finally {
      server.stop(0);
    }
  }

  @Test
  @OnPlatformThreads
  void threadsAreCountedWhileTheyLive() throws Exception {
    int many = THREADS.getThreadCount() + 100;
    long started = THREADS.getTotalStartedThreadCount();
    List<Task<Void>> tasks = Task.many(many, _ -> over.await());
    long[] ids = tasks.stream().mapToLong(ThreadBeanIT::idOf).toArray();
    assertThat(THREADS.getAllThreadIds()).contains(ids).doesNotHaveDuplicates();
    assertThat(THREADS.getThreadCount()).isGreaterThan(many);
    assertThat(THREADS.getDaemonThreadCount()).isGreaterThan(many);
    assertThat(THREADS.getTotalStartedThreadCount()).isGreaterThanOrEqualTo(started + many);
    over.countDown();
    for (Task<Void> task : tasks) {
      task.thread().join();
    }
    assertThat(THREADS.getAllThreadIds()).doesNotContain(ids);
    assertThat(THREADS.getThreadInfo(ids)).containsOnlyNulls();
    assertThat(THREADS.getThreadCpuTime(ids)).containsOnly(-1);
    assertThat(THREADS.getPeakThreadCount()).isGreaterThan(many);
    Task.await(
        "the peak can be reset",
        () -> {
          THREADS.resetPeakThreadCount();
          return THREADS.getPeakThreadCount() < many;
        });
  }

  @Test
  @OnPlatformThreads
  void aDumpShowsWhoWaitsForWhom() throws Exception {
    Task<Void> owner = Task.go(this::holdBoth);
    onceSettled(owner, Thread.State.WAITING, "CountDownLatch");
    List<Task<Void>> entrants = List.of(Task.go(this::enter), Task.goPlatform(this::enter));
    List<Task<Void>> lockers = List.of(Task.go(this::lock), Task.goPlatform(this::lock));
    for (Task<Void> entrant : entrants) {
      for (ThreadInfo info : onceSettled(entrant, Thread.State.BLOCKED, monitor.toString())) {
        assertThat(info.getLockOwnerId()).isEqualTo(idOf(owner));
        assertThat(info.getLockOwnerName()).isEqualTo(owner.thread().getName());
        assertThat(info.getLockedMonitors()).isEmpty();
      }
    }
    for (Task<Void> locker : lockers) {
      for (ThreadInfo info : onceSettled(locker, Thread.State.WAITING, "ReentrantLock")) {
        assertThat(info.getLockOwnerId()).isEqualTo(idOf(owner));
      }
    }
    ThreadInfo held = everyView(owner).getLast();
    assertThat(held.getLockedMonitors())
        .singleElement()
        .hasToString(monitor.toString())
        .matches(entered -> entered.getLockedStackFrame().getMethodName().equals("holdBoth"));
    assertThat(held.getLockedSynchronizers())
        .extracting(LockInfo::toString)
        .containsExactly(THREADS.getThreadInfo(idOf(lockers.getFirst())).getLockName());
    assertThat(THREADS.getThreadInfo(idOf(owner), 2).getStackTrace()).hasSize(2);
    assertThat(THREADS.getThreadInfo(idOf(owner)).getStackTrace()).isEmpty();
    assertThat(THREADS.getThreadInfo(Thread.currentThread().threadId(), 1).getStackTrace())
        .extracting(StackTraceElement::getClassName)
        .containsExactly("sun.management.ThreadImpl");
    assertThat(THREADS.findDeadlockedThreads()).isNull();
  }

  @Test
  @OnPlatformThreads
  void theOwnerMayBeARealPlatformThread() throws Exception {
    Task<Void> owner = Task.goPlatform(this::holdBoth).blocked();
    Task<Void> entrant = Task.go(this::enter);
    assertThat(onceSettled(entrant, Thread.State.BLOCKED, monitor.toString()))
        .extracting(ThreadInfo::getLockOwnerId)
        .containsOnly(idOf(owner));
  }

  @Test
  @OnPlatformThreads
  void aWaiterHoldsNoMonitorAndAReaderRuns() throws Exception {
    try (Link link = Transport.SOCKET.connect()) {
      Task<Integer> reader = Task.green(link.near()::readLoneByte).blocked();
      Task<Void> waiter =
          Task.go(
              () -> {
                synchronized (monitor) {
                  monitor.wait(3_600_000);
                }
              });
      for (ThreadInfo info : onceSettled(waiter, Thread.State.TIMED_WAITING, monitor.toString())) {
        assertThat(info.getLockedMonitors()).isEmpty();
      }
      waiter.thread().interrupt();
      for (ThreadInfo info : everyView(reader)) {
        assertThat(info.getThreadState()).isEqualTo(Thread.State.RUNNABLE);
        assertThat(info.getLockInfo()).isNull();
      }
      assertThat(everyView(reader).getLast().getStackTrace())
          .extracting(StackTraceElement::getMethodName)
          .contains("readLoneByte");
    }
  }

  /** In a child, since a deadlock on monitors is for good. */
  @Test
  @OnPlatformThreads
  void deadlocksAreFound() throws Exception {
    Run.inChildJvm(List.of(), Deadlocked.class).succeeded();
  }

  static final class Deadlocked {
    public static void main(String[] arguments) throws Exception {
      ThreadBeanIT mixed = new ThreadBeanIT();
      Phaser holding = new Phaser(2);
      long[] onBoth = {
        idOf(Task.go(() -> holding(mixed.monitor, holding, mixed::lock))),
        idOf(
            Task.goPlatform(
                () -> {
                  mixed.lock.lock();
                  holding.arriveAndAwaitAdvance();
                  mixed.enter();
                }))
      };
      Task.await("the first deadlock", () -> THREADS.findDeadlockedThreads() != null);
      assertThat(THREADS.findDeadlockedThreads()).containsExactlyInAnyOrder(onBoth);
      assertThat(THREADS.findMonitorDeadlockedThreads()).isNull();

      ThreadBeanIT one = new ThreadBeanIT();
      ThreadBeanIT other = new ThreadBeanIT();
      long[] onMonitors = {
        idOf(Task.go(() -> holding(one.monitor, holding, other::enter))),
        idOf(Task.go(() -> holding(other.monitor, holding, one::enter)))
      };
      Task.await("the second deadlock", () -> THREADS.findMonitorDeadlockedThreads() != null);
      assertThat(THREADS.findMonitorDeadlockedThreads()).containsExactlyInAnyOrder(onMonitors);
      assertThat(THREADS.findDeadlockedThreads())
          .containsExactlyInAnyOrder(
              LongStream.concat(Arrays.stream(onBoth), Arrays.stream(onMonitors)).toArray());
    }

    private static void holding(Object monitor, Phaser both, Task.Body next) throws Exception {
      synchronized (monitor) {
        both.arriveAndAwaitAdvance();
        next.run();
      }
    }
  }

  @Test
  @OnPlatformThreads
  void threadsThatContendAndEndAreNoDeadlockAndDoNotUpsetADump() throws Exception {
    AtomicBoolean enough = new AtomicBoolean();
    List<Task<Void>> parents =
        Task.many(
            4,
            _ -> {
              while (!enough.get()) {
                Task.inParallel(4, _ -> contend());
                LockSupport.parkNanos(10_000);
              }
            });
    try {
      for (int round = 0; round < Integer.getInteger("behaviour.dumps", 30); round++) {
        assertThat(THREADS.dumpAllThreads(true, false)).doesNotContainNull();
        assertThat(THREADS.findDeadlockedThreads()).isNull();
      }
    } finally {
      enough.set(true);
    }
    Task.joinAll(parents);
  }

  private void contend() {
    synchronized (monitor) {
      lock();
      Thread.yield();
    }
    lock();
  }

  @Test
  @OnPlatformThreads
  void aThreadIsChargedForItsOwnWorkAlone() throws Exception {
    long workNanos = 30_000_000;
    Task<Void> idler = Task.go(over::await).blocked();
    PlatformSocketIT.awaitRest(idler);
    long idleNanos = THREADS.getThreadCpuTime(idOf(idler));
    long idleBytes = THREADS.getThreadAllocatedBytes(idOf(idler));
    long began = System.nanoTime();
    long nanos = THREADS.getCurrentThreadCpuTime();
    long bytes = THREADS.getCurrentThreadAllocatedBytes();
    List<byte[]> kept = new ArrayList<>();
    while (THREADS.getCurrentThreadCpuTime() - nanos < workNanos) {
      if (kept.size() < 4) {
        kept.add(new byte[1 << 20]);
        Thread.sleep(1);
      }
    }
    assertThat(System.nanoTime() - began).isGreaterThanOrEqualTo(workNanos);
    assertThat(THREADS.getCurrentThreadAllocatedBytes() - bytes)
        .isGreaterThanOrEqualTo((long) kept.size() << 20);
    assertThat(THREADS.getThreadCpuTime(idOf(idler)) - idleNanos).isLessThan(workNanos / 2);
    assertThat(THREADS.getThreadAllocatedBytes(idOf(idler))).isEqualTo(idleBytes);
  }

  @Test
  @OnPlatformThreads
  void theCpuTimeOfAThreadThatNeverWaitsGrows() throws Exception {
    Task<Void> spinner =
        Task.go(
            () -> {
              while (over.getCount() > 0) {
                Thread.onSpinWait();
              }
            });
    long first = THREADS.getThreadCpuTime(idOf(spinner));
    Task.await("it has run", () -> THREADS.getThreadCpuTime(idOf(spinner)) - first > 5_000_000);
  }

  @Test
  @OnVirtualThreads
  void aVirtualThreadIsNotListed() {
    long id = Thread.currentThread().threadId();
    assertThat(THREADS.getAllThreadIds()).doesNotContain(id);
    assertThat(THREADS.getThreadInfo(id)).isNull();
    assertThat(THREADS.getCurrentThreadCpuTime()).isEqualTo(-1);
  }

  private void holdBoth() throws InterruptedException {
    synchronized (monitor) {
      lock.lock();
      over.await();
      lock.unlock();
    }
  }

  private void enter() {
    synchronized (monitor) {
      Thread.onSpinWait();
    }
  }

  private void lock() {
    lock.lock();
    lock.unlock();
  }

  private static long idOf(Task<?> task) {
    return task.thread().threadId();
  }

  /** A thread passes through other states on its way to a wait. */
  private static List<ThreadInfo> onceSettled(Task<?> task, Thread.State state, String lock)
      throws Exception {
    List<ThreadInfo> views = new ArrayList<>();
    Task.await(
        "every view has the thread " + state + " on " + lock,
        () -> {
          views.clear();
          views.addAll(everyView(task));
          return views.stream()
              .allMatch(
                  info ->
                      info.getThreadState() == state
                          && String.valueOf(info.getLockName()).contains(lock));
        });
    return views;
  }

  /** The thread as each of the bean's ways describes it. The last has the most detail. */
  private static List<ThreadInfo> everyView(Task<?> task) {
    long[] id = {idOf(task)};
    return List.of(
        THREADS.getThreadInfo(id[0]),
        THREADS.getThreadInfo(id, Integer.MAX_VALUE)[0],
        THREADS.getThreadInfo(id, true, false)[0],
        THREADS.getThreadInfo(id, true, false, 1)[0],
        Arrays.stream(THREADS.dumpAllThreads(true, true))
            .filter(info -> info.getThreadId() == id[0])
            .findAny()
            .orElseThrow());
  }
}
