package io.lazyloop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Jobs that call their own pool with a timeout. */
class OffloadNestingTest {
  private static final Duration SHORT = Duration.ofMillis(20);
  private static final Duration NEVER = Duration.ofHours(1);

  private final OffloadPool pool = OffloadPool.io("nested").workers(1).queuePerWorker(0).build();
  private final Semaphore gate = new Semaphore(0);

  @AfterEach
  void close() {
    gate.release(100);
    pool.close();
  }

  /** Like a native call, it leaves an interrupt pending. */
  private boolean deaf() {
    gate.acquireUninterruptibly();
    return true;
  }

  /** Returns on an interrupt, which stays pending. */
  private boolean untilInterrupted() {
    while (!Thread.currentThread().isInterrupted() && gate.availablePermits() == 0) {
      LockSupport.parkNanos(1_000_000);
    }
    return true;
  }

  @Test
  void withAFreeWorkerEvenAJobThatIgnoresInterruptsTimesOut() {
    pool.resize(2, 0);
    assertThatThrownBy(() -> pool.call(() -> pool.call(this::deaf, SHORT)))
        .isInstanceOf(TimeoutException.class);
  }

  @Test
  void withNoFreeWorkerTheJobRunsInPlace() throws Exception {
    IOException thrown = new IOException("disk");
    OffloadPool.Job<String, IOException> failing =
        () -> {
          throw thrown;
        };
    assertThat(pool.call(() -> pool.call(Thread::currentThread, NEVER)))
        .isSameAs(pool.call(Thread::currentThread));
    assertThatThrownBy(() -> pool.call(() -> pool.call(failing, NEVER))).isSameAs(thrown);
  }

  @Test
  void inPlaceTheTimeoutInterruptsTheInnerJobAlone() throws Exception {
    boolean interrupted =
        pool.call(
            () -> {
              assertThatThrownBy(() -> pool.call(this::untilInterrupted, SHORT))
                  .isInstanceOf(TimeoutException.class);
              return Thread.interrupted();
            });
    assertThat(interrupted).isFalse();
  }

  @Test
  void anInnerTimeoutDoesNotSwallowTheOuterJobsCancellation() throws Exception {
    var timedOut = new Semaphore(0);
    var seen = new CompletableFuture<Throwable>();
    OffloadPool.Job<Boolean, RuntimeException> inner =
        () -> {
          untilInterrupted();
          timedOut.release();
          return deaf();
        };
    // The timeout must not pass before the job has begun, or the job would be dropped.
    Duration timeout = Duration.ofSeconds(1);
    var outer = pool.submit(() -> seen.complete(catchThrowable(() -> pool.call(inner, timeout))));
    timedOut.acquire();
    outer.cancel(true);
    gate.release();
    assertThat(seen.get()).isInstanceOf(InterruptedException.class);
  }
}
