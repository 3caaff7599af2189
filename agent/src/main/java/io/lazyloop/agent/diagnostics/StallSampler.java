package io.lazyloop.agent.diagnostics;

import static io.lazyloop.agent.diagnostics.StallReporter.TICK_NANOS;

import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.machine.CarrierProbe;
import io.lazyloop.internal.sync.Parker;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/**
 * The stall reporter's duty: follows the long slices, samples them ever more rarely, and reports
 * those that reach the threshold. It then leaves them alone, so that a thread which blocks for good
 * keeps nothing ticking.
 */
final class StallSampler {
  /** Bounds the cost when very many threads stall at once. */
  private static final int SAMPLES_PER_LOOK = 2;

  /** A look that is later than this was held up with the whole JVM, which is no stall. */
  private static final long MAX_LATENESS_NANOS = 100_000_000;

  /** Keeps what such a pause can add to a stall small. */
  private static final long MAX_PAUSE_NANOS = 250_000_000;

  /** Told of each stall that ends, with its length. Written once, when JFR starts. */
  static volatile ObjLongConsumer<StallSample> recorder = (_, _) -> {};

  private final CarrierProbe probe = Io.machine().newProbe();
  private final Map<Carrier, LongSlice> slices = new LinkedHashMap<>();
  private final StallLog log;
  private final long stallNanos;
  private final long settleNanos;
  private long lastLookNanos = System.nanoTime();
  private long plannedPauseNanos;

  StallSampler(StallLog log, long stallNanos) {
    this.log = log;
    this.stallNanos = stallNanos;
    settleNanos = Math.max(log.thresholdNanos(), stallNanos);
  }

  /** Returns how soon to look again. */
  long look() {
    long now = System.nanoTime();
    followKnownSlices(now - lastLookNanos);
    lastLookNanos = now;
    boolean mayBeMore = findNewSlices(now);
    long pause = Math.min(sampleDueSlices(), mayBeMore ? TICK_NANOS : Parker.FOREVER);
    plannedPauseNanos = Math.min(pause, MAX_PAUSE_NANOS);
    return pause == Parker.FOREVER ? pause : plannedPauseNanos;
  }

  private void followKnownSlices(long gapNanos) {
    long watchedNanos = Math.min(gapNanos, plannedPauseNanos + MAX_LATENESS_NANOS);
    for (Iterator<LongSlice> known = slices.values().iterator(); known.hasNext(); ) {
      LongSlice slice = known.next();
      long nanos = slice.isSettled() ? gapNanos : watchedNanos;
      if (slice.isRunning()) {
        slice.lasted(nanos);
        continue;
      }
      known.remove();
      // A slice's end wakes the reporter, so this one ended at most a tick ago.
      slice.lasted(Math.max(0, nanos - TICK_NANOS));
      StallSample last = slice.end();
      if (last != null) {
        recorder.accept(last, slice.nanos());
      }
    }
  }

  /** Returns whether some spare is in a slice that is short so far, or between two. */
  private boolean findNewSlices(long now) {
    boolean mayBeMore = false;
    for (CarrierView view : CarrierView.all(Io.relief())) {
      Carrier carrier = view.carrier();
      boolean isLong = view.isInLongSlice();
      if ((isLong || view.isOffLoop()) && !slices.containsKey(carrier)) {
        long start = carrier.sliceStartNanos();
        if (isLong && now - start >= Math.max(stallNanos, TICK_NANOS)) {
          long age = Math.min(now - start, stallNanos + MAX_LATENESS_NANOS);
          slices.put(carrier, new LongSlice(view, start, age));
        } else {
          mayBeMore = true;
        }
      }
    }
    return mayBeMore;
  }

  /** Returns the time until the next sample is due. */
  private long sampleDueSlices() {
    long pause = Parker.FOREVER;
    int samples = 0;
    for (LongSlice slice : slices.values()) {
      if (!slice.isSettled() && untilDue(slice) <= 0 && samples++ < SAMPLES_PER_LOOK) {
        StallSample sample = slice.sample(probe);
        if (sample != null && slice.nanos() >= settleNanos) {
          slice.settle();
          log.report(sample, slice.nanos());
        }
      }
      if (!slice.isSettled()) {
        pause = Math.min(pause, Math.max(TICK_NANOS, untilDue(slice)));
      }
    }
    return pause;
  }

  private long untilDue(LongSlice slice) {
    return Math.min(slice.nextSampleNanos(), settleNanos) - slice.nanos();
  }
}
