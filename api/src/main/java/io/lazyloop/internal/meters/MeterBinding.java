package io.lazyloop.internal.meters;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.link.PeriodicTask;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;

/** All the meters in one registry, and the task that adds and removes them. */
public final class MeterBinding {
  private final MeterRegistry registry;
  private final List<MeterFamily<?>> families = MeterTable.newFamilies();
  private final PeriodicTask task = new PeriodicTask(this::update);

  /** Guarded by this. */
  private boolean closed;

  public MeterBinding(MeterRegistry registry) {
    this.registry = registry;
  }

  public void open() {
    // Meters and the timer hold their sources weakly, and callers seldom keep a binder. This
    // listener makes the binding live as long as the registry, even while it has no meter there.
    registry.config().onMeterRemoved(_ -> requireNonNull(this));
    if (update()) {
      task.start();
    }
  }

  public synchronized void close() {
    closed = true;
    families.forEach(family -> family.removeFrom(registry));
  }

  private synchronized boolean update() {
    if (closed || registry.isClosed()) {
      return false;
    }
    families.forEach(family -> family.update(registry));
    return true;
  }
}
