package io.lazyloop.internal.io.poll;

import io.lazyloop.bridge.IoUring;
import io.lazyloop.bridge.Poller;
import io.lazyloop.internal.loop.Completion;
import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.loop.LoopIo;
import io.lazyloop.internal.loop.ParkingIo;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A loop's poller, and with io_uring its batches: turns events into runnable tasks. */
public final class Reactor implements LoopIo {
  /** With fewer events, one more system call costs as much as it saves. */
  private static final int MIN_BATCHED_RECEIVES = 3;

  private final Poller poller;
  public final @Nullable SendBatch sends;
  private final @Nullable ReceiveBatch receives;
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

  Reactor(Poller poller, @Nullable IoUring ring, Descriptors descriptors) {
    this.poller = poller;
    this.descriptors = descriptors;
    sends = ring == null ? null : new SendBatch(ring);
    receives = ring == null ? null : new ReceiveBatch(ring);
  }

  public static Reactor of(Loop loop) {
    return (Reactor) loop.io();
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
  public void dispatch(Loop loop) {
    ReceiveBatch batch = collected >= MIN_BATCHED_RECEIVES ? receives : null;
    for (int event = 0; event < collected; event++) {
      Descriptor descriptor = descriptors.find(poller.fd(event));
      if (descriptor != null && descriptor.generation == poller.generation(event)) {
        dispatch(loop, descriptor, poller.readiness(event), batch);
      }
    }
    if (batch != null) {
      batch.flush(loop);
    }
    loop.counters().events += collected;
    collected = 0;
    if (polling == (watched.get() == 0)) {
      polling = !polling;
    }
  }

  private static void dispatch(
      Loop loop, Descriptor descriptor, int readiness, @Nullable ReceiveBatch batch) {
    if (descriptor.reading.isUndisturbed()) {
      descriptor.lastEventNanos = loop.pacing().count(descriptor.lastEventNanos);
    }
    if ((readiness & Poller.EXCEPTIONAL) != 0) {
      descriptor.exceptional = true;
    }
    if ((readiness & Poller.READABLE) != 0) {
      if (batch != null && !descriptor.exceptional && descriptor.reading.claimBuffer()) {
        batch.add(descriptor, loop);
      } else if (descriptor.reading.signal()) {
        loop.add(descriptor.reading);
      }
    }
    if ((readiness & Poller.WRITABLE) != 0 && descriptor.writing.signal()) {
      loop.add(descriptor.writing);
    }
    Completion waiting = descriptor.onReady;
    if (waiting != null && (readiness & descriptor.awaitedReadiness) != 0) {
      descriptor.onReady = null;
      waiting.completeOn(loop);
    }
  }

  @Override
  public void flush(Loop loop) {
    if (sends != null) {
      sends.flush(loop);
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
