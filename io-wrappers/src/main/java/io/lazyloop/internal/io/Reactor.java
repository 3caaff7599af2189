package io.lazyloop.internal.io;

import io.lazyloop.bridge.IoUring;
import io.lazyloop.bridge.Poller;
import io.lazyloop.internal.loop.Completion;
import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.loop.LoopIo;
import org.jspecify.annotations.Nullable;

/** A loop's poller, and with io_uring its batches: turns events into runnable tasks. */
final class Reactor implements LoopIo {
  /** With fewer events, one more system call costs as much as it saves. */
  private static final int MIN_BATCHED_RECEIVES = 3;

  final Poller poller;
  final @Nullable SendBatch sends;
  private final @Nullable ReceiveBatch receives;
  private final Descriptors descriptors;

  /** Holder. */
  private int collected;

  Reactor(Poller poller, @Nullable IoUring ring, Descriptors descriptors) {
    this.poller = poller;
    this.descriptors = descriptors;
    sends = ring == null ? null : new SendBatch(ring);
    receives = ring == null ? null : new ReceiveBatch(ring);
  }

  static Reactor of(Loop loop) {
    return (Reactor) loop.io();
  }

  @Override
  public void collect(long timeoutNanos) {
    collected = poller.poll(timeoutNanos);
  }

  @Override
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
  }

  private static void dispatch(
      Loop loop, Descriptor descriptor, int readiness, @Nullable ReceiveBatch batch) {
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
    poller.wake();
  }
}
