package io.lazyloop.internal.io.poll;

import io.lazyloop.bridge.Poller;
import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.loop.LoopIo;
import io.lazyloop.internal.loop.ParkingIo;
import java.util.concurrent.atomic.AtomicInteger;

/** A loop's poller, which turns events into runnable tasks. */
public final class Reactor implements LoopIo {
  /** A poll that reports this many events may have left others, as one place goes to a wake-up. */
  private static final int FULL_POLL = Poller.MAX_EVENTS - 1;

  private final Poller poller;
  private final Descriptors descriptors;

  /**
   * With no descriptor to watch, the loop parks instead. That is cheaper, and the JVM's exit waits
   * 300 ms for a thread that is in a native call.
   */
  private final ParkingIo parking = new ParkingIo();

  /** Counted by whoever adds or drops a descriptor, who then reads {@code polling}. */
  private final AtomicInteger watched = new AtomicInteger();

  /**
   * How the next sleep is ended. Written by the holder while awake, who then reads {@code watched}.
   */
  private volatile boolean polling;

  /** Holder. */
  private int collected;

  Reactor(Poller poller, Descriptors descriptors) {
    this.poller = poller;
    this.descriptors = descriptors;
  }

  public static Reactor of(Loop loop) {
    return (Reactor) loop.io;
  }

  /** Any thread. Returns 0, or the negated {@code errno}. */
  int watch(Descriptor descriptor) {
    int error = poller.add(descriptor.fd, descriptor.generation);
    if (error == 0 && watched.getAndIncrement() == 0 && !polling) {
      parking.wake();
    }
    return error;
  }

  /** Any thread. */
  void unwatch(Descriptor descriptor) {
    poller.remove(descriptor.fd);
    dropped();
  }

  /** Any thread. The kernel is about to drop a descriptor by itself. */
  void dropped() {
    watched.decrementAndGet();
  }

  @Override
  public void await(long timeoutNanos) {
    boolean watches = watched.get() != 0;
    if (polling && watches) {
      collected = poller.poll(timeoutNanos);
    } else if (!polling && !watches) {
      parking.await(timeoutNanos);
    }
  }

  @Override
  @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
  public boolean dispatch(Loop loop, long sinceNanos) {
    for (int event = 0; event < collected; event++) {
      Descriptor descriptor = descriptors.find(poller.fd(event));
      if (descriptor != null && descriptor.generation == poller.generation(event)) {
        dispatch(loop, descriptor, poller.readiness(event), sinceNanos);
      }
    }
    loop.counters.events += collected;
    boolean tookAll = collected < FULL_POLL;
    collected = 0;
    if (polling == (watched.get() == 0)) {
      polling = !polling;
    }
    return tookAll;
  }

  private static void dispatch(Loop loop, Descriptor descriptor, int readiness, long sinceNanos) {
    if ((readiness & Poller.EXCEPTIONAL) != 0) {
      descriptor.exceptional = true;
    }
    if ((readiness & Poller.READABLE) != 0 && descriptor.reading.signal()) {
      loop.queuePatiently(descriptor.reading.readySince(sinceNanos), true);
    }
    if ((readiness & Poller.WRITABLE) != 0 && descriptor.writing.signal()) {
      loop.queuePatiently(descriptor.writing.readySince(sinceNanos), true);
    }
  }

  @Override
  public void wake() {
    if (polling) {
      poller.wake();
    } else {
      parking.wake();
    }
  }
}
