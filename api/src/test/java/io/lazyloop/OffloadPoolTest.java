package io.lazyloop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.internal.SubmittedTask;
import io.lazyloop.internal.link.LibraryStats;
import io.lazyloop.internal.link.Registry;
import io.lazyloop.internal.offload.OffloadWorkers;
import io.lazyloop.internal.offload.OffloadWorkers.WhenBusy;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OffloadPoolTest {
  private final Semaphore started = new Semaphore(0);
  private final Semaphore gate = new Semaphore(0);

  private String held() throws InterruptedException {
    started.release();
    gate.acquire();
    return "held";
  }

  private static OffloadPool.Builder pool(int workers, int queue) {
    return OffloadPool.io("test").workers(workers).queuePerWorker(queue);
  }

  private static <T> FutureTask<T> inBackground(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread.startVirtualThread(task);
    return task;
  }

  private static void until(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(1);
    }
  }

  @Test
  void callerGetsTheResultOrTheVeryException() throws Exception {
    IOException thrown = new IOException("disk");
    OffloadPool.Job<String, IOException> failing =
        () -> {
          throw thrown;
        };
    try (OffloadPool pool = pool(1, 1).build()) {
      assertThat(pool.call(() -> 7)).isEqualTo(7);
      assertThatThrownBy(() -> pool.call(failing)).isSameAs(thrown);
      assertThatThrownBy(() -> pool.callUninterruptibly(failing)).isSameAs(thrown);
      assertThatThrownBy(pool.submit(failing)::get).cause().isSameAs(thrown);
      assertThat(pool.stats().failed()).isEqualTo(3);
    }
  }

  @Test
  void workersInheritNothingAndRetire() throws Exception {
    InheritableThreadLocal<String> local = new InheritableThreadLocal<>();
    local.set("secret");
    try (OffloadPool pool = pool(2, 0).keepAlive(Duration.ofMillis(5)).build();
        URLClassLoader loader = new URLClassLoader(new URL[0])) {
      Thread.currentThread().setContextClassLoader(loader);
      assertThat(pool.stats().threads()).isZero();
      assertThat(pool.call(local::get)).isNull();
      Thread worker = pool.call(Thread::currentThread);
      assertThat(worker.getName()).startsWith("lazyloop-offload-test-");
      assertThat(worker.isDaemon() && !worker.isVirtual()).isTrue();
      assertThat(worker.getContextClassLoader()).isNotSameAs(loader);
      worker.join();
      assertThat(pool.call(() -> "again")).isEqualTo("again");
    }
  }

  @Test
  void openPoolsAreListedForMetrics() {
    try (OffloadPool pool = OffloadPool.cpu("listed").build()) {
      assertThat(pool.stats().workers()).isEqualTo(Runtime.getRuntime().availableProcessors());
      assertThat(LibraryStats.from(Registry.SOURCE.get()).pools()).contains(pool.stats());
    }
    assertThat(LibraryStats.from(Registry.SOURCE.get()).pools())
        .noneMatch(stats -> stats.name().equals("listed"));
  }

  @Test
  void oneCallerNeedsOneThread() {
    try (OffloadPool pool = pool(8, 0).build()) {
      for (int i = 0; i < 500; i++) {
        assertThat(pool.tryCallUninterruptibly(() -> "worker", () -> "caller")).isEqualTo("worker");
      }
      assertThat(pool.stats().threads()).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void uninterruptibleCallOutlastsAnInterruptAndKeepsIt(boolean virtual) throws Exception {
    try (OffloadPool pool = pool(1, 0).build()) {
      FutureTask<String> call =
          new FutureTask<>(() -> pool.callUninterruptibly(this::held) + Thread.interrupted());
      Thread caller = (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(call);
      started.acquire();
      caller.interrupt();
      assertThat(caller.join(Duration.ofMillis(30))).isFalse();
      gate.release();
      assertThat(call.get()).isEqualTo("heldtrue");
    }
  }

  @Test
  void uninterruptibleCallSwallowsNoUnpark() {
    try (OffloadPool pool = pool(1, 0).build()) {
      LockSupport.unpark(Thread.currentThread());
      assertThat(pool.callUninterruptibly(() -> slept())).isTrue();
      LockSupport.park();
    }
  }

  private static boolean slept() {
    LockSupport.parkNanos(20_000_000);
    return true;
  }

  @Test
  void interruptCancelsTheJobAndSparesTheNext() throws Exception {
    try (OffloadPool pool = pool(1, 1).build()) {
      FutureTask<String> call = new FutureTask<>(() -> pool.call(this::held));
      Thread caller = Thread.startVirtualThread(call);
      started.acquire();
      CompletableFuture<Boolean> next = pool.submit(Thread::interrupted);
      caller.interrupt();
      assertThatThrownBy(call::get).hasCauseInstanceOf(InterruptedException.class);
      assertThat(next.get()).isFalse();
    }
  }

  @Test
  void fullPoolPushesBackAndServesWaitersInOrder() throws Exception {
    List<Integer> order = new CopyOnWriteArrayList<>();
    List<Object> outcomes = new ArrayList<>();
    try (OffloadPool pool = pool(1, 1).build()) {
      outcomes.add(pool.submit(this::held));
      outcomes.add(pool.submit(() -> order.add(0)));
      assertThatThrownBy(() -> pool.submit(() -> 0).get())
          .isInstanceOf(RejectedExecutionException.class)
          .hasMessage("offload pool test is full");
      assertThat(pool.tryCallUninterruptibly(() -> "worker", () -> "caller")).isEqualTo("caller");
      assertThatThrownBy(() -> pool.call(() -> order.add(-1), Duration.ofMillis(5)))
          .isInstanceOf(TimeoutException.class);
      for (int i = 1; i <= 3; i++) {
        int turn = i;
        outcomes.add(inBackground(() -> pool.call(() -> order.add(turn))));
        until(() -> pool.stats().waiting() == turn);
      }
      gate.release();
    }
    assertThat(order).containsExactly(0, 1, 2, 3).hasSize(outcomes.size() - 1);
  }

  @Test
  void cancelledOrTimedOutFutureFreesItsPlace() throws Exception {
    try (OffloadPool pool = pool(1, 1).build()) {
      CompletableFuture<String> running = pool.submit(this::held);
      started.acquire();
      assertThat(pool.submit(this::held).cancel(false)).isTrue();
      assertThatThrownBy(pool.submit(this::held).orTimeout(1, TimeUnit.MILLISECONDS)::get)
          .hasCauseInstanceOf(TimeoutException.class);
      until(() -> pool.stats().queued() == 0);
      running.cancel(true);
    }
    assertThat(started.availablePermits()).isZero();
  }

  @Test
  void jobsBehindASlowOneAreTakenByAnotherWorker() throws Exception {
    Semaphore second = new Semaphore(0);
    try (OffloadPool pool = pool(2, 4).dispatcher((workers, load) -> 0).build()) {
      CompletableFuture<String> slow = pool.submit(this::held);
      CompletableFuture<Boolean> brief = pool.submit(() -> second.tryAcquire(1, TimeUnit.HOURS));
      CompletableFuture<String> behind = pool.submit(() -> Thread.currentThread().getName());
      second.release();
      assertThat(behind.get()).endsWith("-1");
      assertThat(brief).isDone();
      assertThat(slow).isNotDone();
      gate.release();
    }
  }

  @Test
  void jobsBehindASlowOneDoNotStarveWhileTheOtherWorkerHasItsOwn() throws Exception {
    AtomicInteger choice = new AtomicInteger();
    AtomicInteger finished = new AtomicInteger();
    Semaphore go = new Semaphore(0);
    try (OffloadPool pool = pool(2, 50).dispatcher((workers, load) -> choice.get()).build()) {
      var _ = pool.submit(this::held);
      var _ = pool.submit(() -> go.tryAcquire(1, TimeUnit.HOURS));
      CompletableFuture<Integer> behind = pool.submit(finished::get);
      choice.set(1);
      for (int i = 0; i < 50; i++) {
        var _ = pool.submit(finished::incrementAndGet);
      }
      go.release();
      int overtakenBy = behind.get();
      gate.release();
      assertThat(overtakenBy).isLessThan(10);
    }
  }

  @Test
  void dispatcherChoosesAndIsChecked() throws Exception {
    try (OffloadPool pool = pool(4, 0).dispatcher((workers, load) -> 2).build()) {
      assertThat(pool.call(Thread::currentThread).getName()).endsWith("-2");
      pool.resize(2, 0);
      assertThatThrownBy(() -> pool.call(() -> 0)).hasMessageContaining("chose worker 2 of 2");
    }
  }

  @Test
  void noJobIsLostWhenThreadsCannotStart() throws Exception {
    AtomicBoolean exhausted = new AtomicBoolean(true);
    ThreadFactory scarce =
        body ->
            new Thread(body) {
              @Override
              public void start() {
                if (exhausted.get()) {
                  throw new OutOfMemoryError("unable to create native thread");
                }
                super.start();
              }
            };
    var workers = new OffloadWorkers("scarce", 0, (count, _) -> count - 1, scarce);
    workers.resize(4, 1);
    var first = new SubmittedTask<>(this::held, null);
    var second = new SubmittedTask<>(() -> "second", null);
    assertThat(workers.post(workers.new OffloadJob(first, null), WhenBusy.GIVE_UP)).isFalse();
    assertThatThrownBy(() -> workers.call(first, Long.MAX_VALUE))
        .isInstanceOf(RejectedExecutionException.class)
        .hasCauseInstanceOf(OutOfMemoryError.class);

    exhausted.set(false);
    workers.post(workers.new OffloadJob(first, null), WhenBusy.QUEUE);
    exhausted.set(true);
    workers.post(workers.new OffloadJob(second, null), WhenBusy.QUEUE);
    workers.resize(1, 1); // The only thread is now beyond the limit.
    gate.release();
    assertThat(first.get() + second.get()).isEqualTo("heldsecond");
    workers.close(false);
  }

  @Test
  void growingStartsQueuedJobs() throws Exception {
    List<CompletableFuture<String>> jobs = new ArrayList<>();
    try (OffloadPool pool = pool(1, 3).build()) {
      for (int i = 0; i < 4; i++) {
        jobs.add(pool.submit(this::held));
      }
      pool.resize(4, 3);
      started.acquire(4);
      pool.resize(1, 3);
      gate.release(4);
      until(() -> pool.stats().threads() == 1);
    }
    assertThat(jobs).allSatisfy(job -> assertThat(job).isCompletedWithValue("held"));
  }

  @Test
  void aJobMayCallItsOwnPoolButNotCloseIt() throws Exception {
    try (OffloadPool pool = pool(1, 0).build()) {
      assertThat(pool.call(() -> pool.call(() -> 1) + pool.callUninterruptibly(() -> 2)))
          .isEqualTo(3);
      pool.call(() -> assertThatThrownBy(pool::close).isInstanceOf(IllegalStateException.class));
    }
  }

  @Test
  void closeNowCancelsButAnUninterruptibleCallerStillOutlastsItsJob() throws Exception {
    OffloadPool pool = pool(1, 1).build();
    FutureTask<Boolean> call =
        inBackground(
            () ->
                pool.callUninterruptibly(
                    () -> {
                      started.release();
                      gate.acquireUninterruptibly();
                      return true;
                    }));
    started.acquire();
    CompletableFuture<String> queued = pool.submit(this::held);
    pool.closeNow();
    assertThat(queued).isCancelled();
    assertThatThrownBy(() -> call.get(30, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    gate.release();
    assertThatThrownBy(call::get).hasCauseInstanceOf(CancellationException.class);
    assertThatThrownBy(() -> pool.call(() -> 0)).hasMessage("offload pool test is closed");
    pool.close();
  }
}
