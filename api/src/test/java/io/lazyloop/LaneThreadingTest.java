package io.lazyloop;

import static io.lazyloop.LaneFixture.NOTHING;
import static io.lazyloop.LaneFixture.awaitThat;
import static io.lazyloop.LaneFixture.lane;
import static io.lazyloop.LaneFixture.unchecked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lazyloop.LaneFixture.Plug;
import io.lazyloop.internal.link.AgentLink;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Lazy threading. The build runs the lane tests once without the agent and once with it. */
class LaneThreadingTest {
  @Test
  void seesTheAgentExactlyWhenItIsThere() {
    assertThat(AgentLink.present()).isEqualTo(Boolean.getBoolean("lanes.underAgent"));
  }

  @Test
  void tasksThatDoNotBlockShareThreads() {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    int tasks = 10_000;
    try (Lane lane = lane(1, tasks);
        Plug _ = Plug.in(lane)) {
      for (int i = 0; i < tasks; i++) {
        lane.execute(() -> threads.add(Thread.currentThread()));
      }
    }
    assertThat(threads).allMatch(Thread::isVirtual);
    if (AgentLink.present()) {
      assertThat(threads).hasSizeLessThan(5);
    } else {
      assertThat(threads).hasSize(tasks);
    }
  }

  @Test
  void everyTaskThatBlocksKeepsAThread() {
    int tasks = 2_000;
    CountDownLatch together = new CountDownLatch(tasks);
    Lane lane = lane(tasks, 0);
    try (lane) {
      for (int i = 0; i < tasks; i++) {
        lane.execute(
            unchecked(
                () -> {
                  together.countDown();
                  together.await();
                }));
      }
    }
    assertThat(lane.stats().completed()).isEqualTo(tasks);
  }

  @Test
  void workThatNeverBlocksSpreadsOverTheLoops() {
    assumeTrue(AgentLink.present());
    Set<Integer> loops = ConcurrentHashMap.newKeySet();
    whileFlooded(
        () -> loops.add(AgentLink.currentLoop()),
        () -> awaitThat(() -> loops.size() >= Math.min(2, AgentLink.loops())));
    assertThat(loops).allMatch(loop -> loop >= 0);
  }

  @Test
  void workThatNeverBlocksLetsOtherThreadsResume() {
    AtomicInteger wakeUps = new AtomicInteger();
    Runnable sleeper =
        unchecked(
            () -> {
              while (wakeUps.incrementAndGet() < 20) {
                Thread.sleep(1);
              }
            });
    whileFlooded(NOTHING, unchecked(() -> Thread.startVirtualThread(sleeper).join()));
    assertThat(wakeUps).hasValue(20);
  }

  private static void whileFlooded(Runnable step, Runnable check) {
    AtomicBoolean stop = new AtomicBoolean();
    try (Lane lane = lane(64, 64)) {
      Runnable endless =
          new Runnable() {
            @Override
            public void run() {
              step.run();
              if (!stop.get()) {
                lane.execute(this);
              }
            }
          };
      try {
        for (int i = 0; i < 32; i++) {
          lane.execute(endless);
        }
        check.run();
      } finally {
        stop.set(true);
      }
    }
  }

  @Test
  void nothingOfOneTaskReachesTheNext() throws Exception {
    ThreadLocal<String> local = new ThreadLocal<>();
    ThreadLocal<String> inheritable = new InheritableThreadLocal<>();
    ClassLoader creatorsLoader = Thread.currentThread().getContextClassLoader();
    inheritable.set("poster");
    Callable<Boolean> checkAndSoil =
        () -> {
          Thread thread = Thread.currentThread();
          assertThat(local.get()).isNull();
          assertThat(inheritable.get()).isNull();
          assertThat(thread.isInterrupted()).isFalse();
          assertThat(thread.getName()).isEqualTo("test");
          assertThat(thread.getContextClassLoader()).isSameAs(creatorsLoader);
          assertThat(thread.getUncaughtExceptionHandler()).isSameAs(thread.getThreadGroup());
          local.set("soiled");
          inheritable.set("soiled");
          thread.setName("soiled");
          thread.setContextClassLoader(null);
          thread.setUncaughtExceptionHandler((_, _) -> {});
          thread.interrupt();
          return true;
        };
    List<FutureTask<Boolean>> results = new ArrayList<>();
    try (Lane lane = lane(1, 100);
        Plug _ = Plug.in(lane)) {
      for (int i = 0; i < 100; i++) {
        results.add(new FutureTask<>(checkAndSoil));
        lane.execute(results.getLast());
      }
    }
    for (Future<Boolean> result : results) {
      assertThat(result.get()).isTrue();
    }
  }

  @Test
  void aLateCancelNeverInterruptsTheNextTask() throws Exception {
    try (Lane lane = lane(1, 2)) {
      for (int i = 0; i < 2_000; i++) {
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        Future<?> first = lane.submit(NOTHING);
        Future<Boolean> next = lane.submit(() -> cancelled.join() && Thread.interrupted());
        for (int spin = 0; spin < i; spin++) {
          Thread.onSpinWait();
        }
        first.cancel(true);
        first.cancel(true);
        cancelled.complete(true);
        assertThat(next.get()).isFalse();
      }
    }
  }
}
