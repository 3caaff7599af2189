package io.lazyloop.metrics;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.meters.MeterBinding;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.IdentityHashMap;

/**
 * Micrometer meters for lanes, groups, offload pools and connection pools, and under the agent for
 * the runtime. Those made later get their meters within about a second, and those that have ended
 * lose them as soon. Only this class needs {@code micrometer-core}, which the application supplies.
 *
 * {@snippet :
 * new LazyloopMetrics().bindTo(registry);
 * }
 */
@SuppressWarnings("exports") // A caller that has a registry reads Micrometer's module already.
public final class LazyloopMetrics implements MeterBinder, AutoCloseable {
  /** Guarded by this. */
  private final IdentityHashMap<MeterRegistry, MeterBinding> bindings = new IdentityHashMap<>();

  /** Makes a binder that is bound to no registry yet. */
  public LazyloopMetrics() {}

  /**
   * Keeps the meters in a registry until it, or this binder, is closed.
   *
   * @param registry the registry; binding it again has no effect
   */
  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    if (!bindings.containsKey(requireNonNull(registry, "registry"))) {
      MeterBinding binding = new MeterBinding(registry);
      bindings.put(registry, binding);
      binding.open();
    }
  }

  /** Removes the meters from every registry. */
  @Override
  public synchronized void close() {
    bindings.values().forEach(MeterBinding::close);
    bindings.clear();
  }
}
