package io.lazyloop.internal.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.loop.Loops;
import io.lazyloop.internal.loop.ParkingIo;
import io.lazyloop.internal.loop.Race;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * The file ring's sleep. One side of it is the ring's own thread, which cannot be an actor of
 * jcstress. Every request is a read of no file, which the kernel ends at once.
 */
class FileRingTest {
  private final Loop loop = Loops.loop(new ParkingIo());
  private final AtomicInteger resumed = new AtomicInteger();

  @BeforeAll
  static void install() {
    assumeTrue(LinuxAbi.SUPPORTED);
    Io.install(Loops.scheduler(new ParkingIo()), Backend.IO_URING);
  }

  @Test
  void aRequestThatComesAsTheRingGoesToSleepIsServed() {
    long end = System.nanoTime() + Duration.ofSeconds(2).toNanos();
    for (int round = 0; round < 200_000 && System.nanoTime() - end < 0; round++) {
      FileOp op = offer();
      assertThat(Race.await(op::isDone)).as("request %d was served", round).isTrue();
      Race.jitter();
    }
  }

  @Test
  void moreRequestsThanTheRingHoldsEachResumeTheirThreadOnce() {
    int requests = 5_000;
    for (int i = 0; i < requests; i++) {
      offer();
    }
    BooleanSupplier allResumed =
        () -> {
          Loops.runQueued(loop);
          return resumed.get() >= requests;
        };
    assertThat(Race.await(allResumed)).isTrue();
    assertThat(resumed).hasValue(requests);
  }

  private FileOp offer() {
    FileOp op = new FileOp(FileOp.Kind.READ, -1, 0, 0, 0);
    Loops.prepare(op, resumed::incrementAndGet, loop);
    assumeTrue(FileRing.offer(op, loop), "this system refuses io_uring");
    return op;
  }
}
