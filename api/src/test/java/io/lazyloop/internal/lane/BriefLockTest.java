package io.lazyloop.internal.lane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BriefLockTest {
  private final BriefLock lock = new BriefLock();
  private int enteredWithInterrupt;

  @Test
  void waitersOutlastASlowHolderAndKeepTheirInterrupts() throws InterruptedException {
    lock.lock();
    List<Thread> waiters =
        Stream.generate(() -> Thread.startVirtualThread(this::enter)).limit(20).toList();
    // All but the one that polls are parked for good.
    await()
        .until(
            () -> waiters.stream().filter(t -> t.getState() == Thread.State.WAITING).count() == 19);
    assertThat(enteredWithInterrupt).isZero();
    lock.unlock();
    for (Thread waiter : waiters) {
      waiter.join();
    }
    assertThat(enteredWithInterrupt).isEqualTo(20);
  }

  private void enter() {
    Thread.currentThread().interrupt();
    lock.lock();
    enteredWithInterrupt += Thread.interrupted() ? 1 : 0;
    lock.unlock();
  }
}
