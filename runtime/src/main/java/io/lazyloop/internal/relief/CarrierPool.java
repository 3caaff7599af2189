package io.lazyloop.internal.relief;

import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Delays;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Every carrier. Only the watchdog claims and starts them, once the scheduler has started. */
final class CarrierPool {
  private final ReliefService service;

  /** By number; a retired carrier keeps its place until that is used again. Replaced whole. */
  private volatile PooledCarrier[] carriers = new PooledCarrier[0];

  /** When the JVM last refused a thread. */
  private long refusedNanos;

  CarrierPool(ReliefService service) {
    this.service = service;
    refusedNanos = service.machine.nanoTime() - ReliefService.RETRY_NANOS;
  }

  /** Any thread. Includes those that have retired. */
  PooledCarrier[] carriers() {
    return carriers;
  }

  /**
   * The lowest carrier that rests, so that the others can retire, or else a new one.
   *
   * @return null if no thread can be started
   */
  @Nullable PooledCarrier claimOrStart() {
    PooledCarrier[] known = carriers;
    int number = known.length;
    for (PooledCarrier pooled : known) {
      if (pooled.tryClaim()) {
        return pooled;
      }
      number = pooled.hasRetired() ? Math.min(number, pooled.carrier.number) : number;
    }
    if (isAtLimit() || service.machine.nanoTime() - refusedNanos < ReliefService.RETRY_NANOS) {
      return null;
    }
    try {
      PooledCarrier[] more = Arrays.copyOf(known, Math.max(known.length, number + 1));
      Delays delays = number < known.length ? known[number].carrier.delays : new Delays();
      more[number] = new PooledCarrier(service, new Carrier(service.scheduler, number, delays));
      service.machine.startCarrier(more[number].carrier, more[number]);
      carriers = more;
      return more[number];
    } catch (OutOfMemoryError noMemoryOrThread) {
      refusedNanos = service.machine.nanoTime();
      return null;
    }
  }

  boolean isAtLimit() {
    int counted = 0;
    for (PooledCarrier pooled : carriers) {
      counted += pooled.countsAgainstLimit() ? 1 : 0;
    }
    return counted >= service.scheduler.settings().maxCarriers();
  }
}
