package io.lazyloop.internal.meters;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * The meters of one kind of member, such as lanes, in one registry. Members of one name share their
 * meters, which show the sums.
 *
 * <p>Meters call {@link #value} under locks of the registry. So this object's monitor, which guards
 * the readings, is never held during a call to the registry.
 *
 * @param <T> a member's snapshot
 */
public final class MeterFamily<T> {
  /** One reading serves a whole scrape. */
  private static final long FRESH_NANOS = 100_000_000;

  private record Figure<T>(String name, boolean isCount, ToDoubleFunction<T> of) {}

  private final String kind;
  private final String tag;
  private final Supplier<Map<Long, T>> source;
  private final Function<T, String> nameOf;
  private final List<Figure<T>> figures = new ArrayList<>();

  /** Only {@link #update} and {@link #removeFrom} use this, and their callers take turns. */
  private final Map<String, List<Meter>> meters = new HashMap<>();

  private Map<Long, T> members = Map.of();
  private Map<String, double[]> sums = Map.of();
  private long readNanos;

  /**
   * Begins a family without figures.
   *
   * @param kind the tag's key, and the middle part of each meter's name
   * @param source the members now, each under a number that stays its own
   */
  public MeterFamily(String kind, Supplier<Map<Long, T>> source, Function<T, String> nameOf) {
    this(kind, kind, source, nameOf);
  }

  MeterFamily(String kind, String tag, Supplier<Map<Long, T>> source, Function<T, String> nameOf) {
    this.kind = kind;
    this.tag = tag;
    this.source = source;
    this.nameOf = nameOf;
  }

  public MeterFamily<T> gauge(String name, ToDoubleFunction<T> level) {
    figures.add(new Figure<>(name, false, level));
    return this;
  }

  public MeterFamily<T> counter(String name, ToDoubleFunction<T> count) {
    figures.add(new Figure<>(name, true, count));
    return this;
  }

  /** Registers meters for new names, and removes those of names that have gone. */
  public void update(MeterRegistry registry) {
    Set<String> names = read();
    for (String name : List.copyOf(meters.keySet())) {
      if (!names.contains(name)) {
        remove(registry, name);
      }
    }
    for (String name : names) {
      meters.computeIfAbsent(name, _ -> register(registry, name));
    }
  }

  public void removeFrom(MeterRegistry registry) {
    List.copyOf(meters.keySet()).forEach(name -> remove(registry, name));
  }

  private void remove(MeterRegistry registry, String name) {
    meters.getOrDefault(name, List.of()).forEach(registry::remove);
    meters.remove(name);
  }

  private List<Meter> register(MeterRegistry registry, String name) {
    List<Meter> registered = new ArrayList<>();
    for (int index = 0; index < figures.size(); index++) {
      int column = index;
      String meter = "lazyloop." + kind + "." + figures.get(index).name();
      ToDoubleFunction<MeterFamily<T>> value = family -> family.value(name, column);
      registered.add(
          figures.get(index).isCount()
              ? FunctionCounter.builder(meter, this, value).tag(tag, name).register(registry)
              : Gauge.builder(meter, this, value).tag(tag, name).register(registry));
    }
    return registered;
  }

  private synchronized double value(String name, int column) {
    if (System.nanoTime() - readNanos > FRESH_NANOS) {
      sum(false);
    }
    double[] row = sums.get(name);
    return row == null ? 0 : row[column];
  }

  private synchronized Set<String> read() {
    sum(true);
    return Set.copyOf(sums.keySet());
  }

  /**
   * A count grows by each member's growth, so it does not fall when one of them ends.
   *
   * @param forgetEnded false while the meters of a name that has gone may still be read
   */
  private void sum(boolean forgetEnded) {
    Map<Long, T> now = source.get();
    Map<String, double[]> next = new HashMap<>();
    if (!forgetEnded) {
      sums.keySet().forEach(name -> next.put(name, countsSoFar(name)));
    }
    now.forEach(
        (id, member) -> {
          double[] row = next.computeIfAbsent(nameOf.apply(member), this::countsSoFar);
          T earlier = members.get(id);
          for (int column = 0; column < row.length; column++) {
            Figure<T> figure = figures.get(column);
            boolean counted = figure.isCount() && earlier != null;
            row[column] +=
                figure.of().applyAsDouble(member)
                    - (counted ? figure.of().applyAsDouble(earlier) : 0);
          }
        });
    members = now;
    sums = next;
    readNanos = System.nanoTime();
  }

  private double[] countsSoFar(String name) {
    double[] row = new double[figures.size()];
    double[] earlier = sums.get(name);
    for (int column = 0; earlier != null && column < row.length; column++) {
      row[column] = figures.get(column).isCount() ? earlier[column] : 0;
    }
    return row;
  }
}
