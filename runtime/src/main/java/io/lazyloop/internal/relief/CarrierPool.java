package io.lazyloop.internal.relief;

import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.sync.AtomicBits;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Every carrier, up to {@code maxPoolSize} of them (promise 4). The watchdog claims spares here.
 */
final class CarrierPool {
  /** The JVM prints a warning for each thread that it cannot start. */
  static final long RETRY_NANOS = 1_000_000_000;

  private final ReliefService service;

  /** Each entry is written by the watchdog, before its bit is set in {@code alive}. */
  private final AtomicReferenceArray<@Nullable PooledCarrier> carriers;

  /** Set by the watchdog, and cleared by a carrier as it retires. */
  private final AtomicBits alive;

  /** The numbers that are not in {@code alive}, so that the lowest is quick to find. */
  private final AtomicBits unused;

  /** Set by a carrier; cleared by the watchdog as it claims it, or by itself as it retires. */
  private final AtomicBits resting;

  /** When the JVM last refused a thread. Only the watchdog uses it. */
  private long refusedNanos;

  CarrierPool(ReliefService service, int limit) {
    this.service = service;
    carriers = new AtomicReferenceArray<>(limit);
    alive = new AtomicBits(limit);
    unused = new AtomicBits(limit);
    resting = new AtomicBits(limit);
    for (int number = 0; number < limit; number++) {
      unused.set(number);
    }
    refusedNanos = service.machine.nanoTime() - RETRY_NANOS;
  }

  /**
   * The lowest carrier that rests, so that the others can retire, or else a new one.
   *
   * @return null if no thread can be started
   */
  @Nullable PooledCarrier claimOrStart() {
    int rested = claimResting();
    if (rested != AtomicBits.NONE) {
      return carriers.get(rested);
    }
    if (isAtLimit() || service.machine.nanoTime() - refusedNanos < RETRY_NANOS) {
      return null;
    }
    PooledCarrier spare;
    int number = unused.claimLowest();
    try {
      Carrier carrier = new Carrier(service.scheduler, number, service.slots.new Slot());
      spare = new PooledCarrier(service, carrier);
      carriers.set(number, spare);
      service.machine.startCarrier(carrier, spare);
    } catch (OutOfMemoryError noMemoryOrThread) {
      unused.set(number);
      refusedNanos = service.machine.nanoTime();
      return null;
    }
    alive.set(number);
    return spare;
  }

  int claimResting() {
    return resting.claimLowest();
  }

  boolean isAtLimit() {
    return unused.isEmpty();
  }

  void rest(PooledCarrier spare) {
    resting.set(spare.carrier.number());
  }

  /** Returns false if somebody has claimed it first. */
  boolean withdraw(PooledCarrier spare) {
    return resting.clear(spare.carrier.number());
  }

  void retire(PooledCarrier withdrawn) {
    alive.clear(withdrawn.carrier.number());
    unused.set(withdrawn.carrier.number());
  }

  int computingOffLoops() {
    int count = 0;
    for (PooledCarrier pooled = null; (pooled = after(pooled)) != null; ) {
      count += pooled.isOffLoop() && pooled.carrier.slot.computes() ? 1 : 0;
    }
    return count;
  }

  /** Walks the living carriers: the first with null, and otherwise the next. */
  @Nullable PooledCarrier after(@Nullable PooledCarrier previous) {
    int number = alive.next(previous == null ? 0 : previous.carrier.number() + 1);
    return number == AtomicBits.NONE ? null : carriers.get(number);
  }
}
