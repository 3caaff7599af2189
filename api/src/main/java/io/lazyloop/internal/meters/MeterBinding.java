package io.lazyloop.internal.meters;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.Alarm;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Set;

/** All the meters in one registry, and the alarm that adds and removes them. */
public final class MeterBinding {
  private static final long UPDATE_NANOS = 1_000_000_000;

  private final MeterRegistry registry;
  private final List<MeterFamily<?>> families = MeterTable.newFamilies();
  private final Alarm alarm = Alarm.weak(this::update);

  /** Guarded by this. */
  private boolean closed;

  public MeterBinding(MeterRegistry registry) {
    this.registry = registry;
  }

  public void open() {
    // Meters and the timer hold their sources weakly, and callers seldom keep a binder. This
    // listener makes the binding live as long as the registry, even while it has no meter there.
    registry.config().onMeterRemoved(_ -> requireNonNull(this));
    alarm.ensureSet(update());
  }

  public synchronized void close() {
    closed = true;
    families.forEach(family -> family.removeFrom(registry, Set.of()));
  }

  private synchronized long update() {
    if (closed || registry.isClosed()) {
      return Alarm.NEVER;
    }
    families.forEach(family -> family.update(registry));
    return UPDATE_NANOS;
  }
}
