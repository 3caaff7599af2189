package io.lazyloop.internal.io.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.bridge.EventFd;
import io.lazyloop.bridge.Libc;
import io.lazyloop.bridge.LinuxAbi;
import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.io.Backend;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.loop.Loops;
import io.lazyloop.internal.loop.ParkingIo;
import io.lazyloop.internal.loop.Race;
import io.lazyloop.testkit.Prerequisites;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * The file ring's sleep. One side of it is the ring's own thread, which cannot be an actor of
 * jcstress. A plain request is a read of no file, which the kernel ends at once.
 */
class FileRingTest {
  private final Loop loop = Loops.loop(new ParkingIo());
  private final AtomicInteger resumed = new AtomicInteger();

  @BeforeAll
  static void install() {
    Prerequisites.require(LinuxAbi.SUPPORTED, "this system has no io_uring");
    Io.install(Loops.service(1, new ParkingIo()), Loops.MACHINE, Backend.IO_URING);
    FileRingTest first = new FileRingTest();
    Prerequisites.require(
        FileRing.offer(first.request(), first.loop), "this system refuses io_uring");
  }

  @Test
  void aRequestThatComesAsTheRingParksIsServed() {
    offerEachAsTheLastEnds();
  }

  /** With a request in flight the ring waits in the kernel, and no completion comes to wake it. */
  @Test
  void aRequestThatComesAsTheRingWaitsForASlowOneIsServed() {
    try (Syscalls syscalls = new Syscalls();
        EventFd event = new EventFd(syscalls)) {
      long buffer = Libc.allocate(Long.BYTES);
      AsyncRead slow = prepared(new AsyncRead(event.fd(), null, buffer, Long.BYTES, 0));
      FileRing.offer(slow, loop);
      try {
        offerEachAsTheLastEnds();
        assertThat(slow.isDone()).isFalse();
      } finally {
        event.signal();
      }
      assertThat(Race.await(slow::isDone)).isTrue();
      Libc.free(buffer); // only now is the kernel done with it
    }
  }

  @Test
  void moreRequestsThanTheRingHoldsEachResumeTheirThreadOnce() {
    int requests = 5_000;
    for (int i = 0; i < requests; i++) {
      FileRing.offer(request(), loop);
    }
    BooleanSupplier allResumed =
        () -> {
          Loops.runQueued(loop);
          return resumed.get() >= requests;
        };
    assertThat(Race.await(allResumed)).isTrue();
    assertThat(resumed).hasValue(requests);
  }

  private void offerEachAsTheLastEnds() {
    long end = System.nanoTime() + Duration.ofSeconds(2).toNanos();
    while (System.nanoTime() - end < 0) {
      // All is made beforehand: the ring is asleep again within a microsecond of finishing one.
      AsyncRead[] ops = Stream.generate(this::request).limit(1_000).toArray(AsyncRead[]::new);
      for (AsyncRead op : ops) {
        Race.jitter();
        FileRing.offer(op, loop);
        if (!Race.await(op::isDone)) {
          throw new AssertionError("the ring sleeps with a request queued");
        }
      }
      Loops.runQueued(loop);
    }
  }

  private AsyncRead request() {
    return prepared(new AsyncRead(-1, null, 0, 0, 0));
  }

  private AsyncRead prepared(AsyncRead op) {
    op.prepare(resumed::incrementAndGet, loop);
    return op;
  }
}
