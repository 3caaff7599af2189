package io.lazyloop.agent.engine;

import io.lazyloop.internal.io.poll.Waits;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Scheduler;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Proves that a virtual thread runs on a loop, that the loop fires its timer, and that the poller
 * wakes it. It opens no socket: that would fix networking properties that the application may yet
 * set.
 */
final class SelfTest implements Runnable {
  private static final long TIMEOUT_SECONDS = 30;

  private final Scheduler scheduler;

  /** Written by the green thread, and read once it has ended. */
  private String failure = "a virtual thread failed";

  private SelfTest(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /**
   * Runs the test.
   *
   * @throws UnsupportedOperationException saying which part failed
   */
  static void passOrThrow(Scheduler scheduler) throws InterruptedException {
    SelfTest test = new SelfTest(scheduler);
    Thread thread = Thread.ofVirtual().name("lazyloop-self-test").start(test);
    thread.join(TimeUnit.SECONDS.toMillis(TIMEOUT_SECONDS));
    String failure = thread.isAlive() ? "a virtual thread did not finish" : test.failure;
    if (!failure.isEmpty()) {
      throw new UnsupportedOperationException("the self-test failed: " + failure);
    }
  }

  @Override
  public void run() {
    if (Carrier.current() == null) {
      failure = "a virtual thread ran on the JDK's scheduler";
      return;
    }
    long fired = timersFired();
    for (int tries = 0; tries < 3 && timersFired() == fired; tries++) {
      LockSupport.parkNanos(1);
    }
    failure = timersFired() == fired ? "a timed wait used the JDK's timers" : Waits.selfTest();
  }

  private long timersFired() {
    long fired = 0;
    for (int index = 0; index < scheduler.loopCount(); index++) {
      fired += scheduler.loop(index).counters.timersFired;
    }
    return fired;
  }
}
