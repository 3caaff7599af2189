package io.lazyloop.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.OffloadPool;
import io.lazyloop.internal.loop.Loops;
import io.lazyloop.internal.loop.ParkingIo;
import io.lazyloop.internal.loop.Race;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A call that is handed off ends, however its pool fails. */
@Timeout(60)
class OffloadedCallTest {
  @AutoClose("closeNow")
  private final OffloadPool pool = OffloadPool.io("test").workers(1).queuePerWorker(1).build();

  private final AtomicInteger made = new AtomicInteger();

  @Test
  void aCallThatThrowsAnErrorEnds() {
    OffloadedCall call =
        prepared(
            () -> {
              throw new OutOfMemoryError();
            });
    assertThat(call.offerTo(() -> pool)).isTrue();
    assertThat(Race.await(call::isDone)).isTrue();
  }

  @Test
  void aCallThatItsPoolDropsEndsUnmade() throws InterruptedException {
    CountDownLatch busy = new CountDownLatch(1);
    var _ =
        pool.submit(
            () -> {
              busy.countDown();
              Thread.sleep(Long.MAX_VALUE);
              return true;
            });
    busy.await();
    OffloadedCall queued = prepared(made::incrementAndGet);
    assertThat(queued.offerTo(() -> pool)).isTrue();
    assertThat(prepared(made::incrementAndGet).offerTo(() -> pool)).as("a full pool").isFalse();
    pool.closeNow();
    assertThat(Race.await(queued::isDone)).isTrue();
    assertThat(made).hasValue(0);
  }

  @Test
  void aCallWhosePoolCannotBeBuiltIsLeftToItsThread() {
    OffloadedCall call = prepared(made::incrementAndGet);
    assertThat(
            call.offerTo(
                () -> {
                  throw new OutOfMemoryError();
                }))
        .isFalse();
    assertThat(call.runOnWorker()).as("a worker that comes late makes it").isFalse();
  }

  private static OffloadedCall prepared(Runnable body) {
    OffloadedCall call =
        new OffloadedCall() {
          @Override
          protected void call() {
            body.run();
          }
        };
    call.prepare(() -> {}, Loops.loop(new ParkingIo()));
    return call;
  }
}
