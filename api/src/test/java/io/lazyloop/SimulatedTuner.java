package io.lazyloop;

import io.lazyloop.internal.Load;
import io.lazyloop.internal.tuner.TunerControl;
import io.lazyloop.internal.tuner.TunerTarget;
import io.lazyloop.testkit.SimulatedBackend;
import java.util.ArrayList;
import java.util.List;

/** The tuner with its default interval, in front of a {@link SimulatedBackend}. */
final class SimulatedTuner implements SimulatedBackend.Limiter, TunerTarget {
  final List<Tuner.Decision> decisions = new ArrayList<>();
  private final SimulatedBackend backend;
  private final TunerControl control;
  private int limit;

  SimulatedTuner(SimulatedBackend backend, int start, int min, int max) {
    this.backend = backend;
    limit = start;
    control = new TunerControl(this, min, max, 100 * SimulatedBackend.MILLI, decisions::add);
  }

  @Override
  public int limit() {
    return limit;
  }

  @Override
  public long tick(long now) {
    return control.tick(now);
  }

  @Override
  public Load counts() {
    return new Load(backend.running, backend.completed, backend.completed, backend.failed, 0, 0, 0);
  }

  @Override
  public int concurrency() {
    return limit;
  }

  @Override
  public void setConcurrency(int concurrency) {
    limit = concurrency;
  }
}
