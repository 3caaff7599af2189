package io.lazyloop.internal.meters;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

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
final class MeterFamily<T> {
  /** One reading serves a whole scrape. */
  private static final long FRESH_NANOS = 100_000_000;

  /** One level or count, with its sum for each name. */
  private record Figure<T>(
      String name, boolean isCount, ToDoubleFunction<T> of, Map<String, Double> sums) {}

  private final String kind;
  private final String tag;
  private final Supplier<Map<Long, T>> source;
  private final Function<T, String> nameOf;
  private final List<Figure<T>> figures = new ArrayList<>();

  /** Only {@link #update} and {@link #removeFrom} use this, and their callers take turns. */
  private final Map<String, List<Meter>> meters = new HashMap<>();

  private Map<Long, T> members = Map.of();
  private long readNanos;

  /**
   * Begins a family without figures.
   *
   * @param kind the middle part of each meter's name
   * @param tag the key of the tag that holds a member's name
   * @param source the members now, each under a number that stays its own
   */
  MeterFamily(String kind, String tag, Supplier<Map<Long, T>> source, Function<T, String> nameOf) {
    this.kind = kind;
    this.tag = tag;
    this.source = source;
    this.nameOf = nameOf;
  }

  MeterFamily<T> gauge(String name, ToDoubleFunction<T> level) {
    figures.add(new Figure<>(name, false, level, new HashMap<>()));
    return this;
  }

  MeterFamily<T> counter(String name, ToDoubleFunction<T> count) {
    figures.add(new Figure<>(name, true, count, new HashMap<>()));
    return this;
  }

  /** Registers meters for new names, and removes those of names that have gone. */
  void update(MeterRegistry registry) {
    Set<String> names = readNames();
    removeFrom(registry, names);
    for (String name : names) {
      meters.computeIfAbsent(
          name, _ -> figures.stream().map(figure -> register(registry, figure, name)).toList());
    }
  }

  void removeFrom(MeterRegistry registry, Set<String> keptNames) {
    for (String name : List.copyOf(meters.keySet())) {
      if (!keptNames.contains(name)) {
        requireNonNull(meters.remove(name)).forEach(registry::remove);
      }
    }
  }

  private Meter register(MeterRegistry registry, Figure<T> figure, String name) {
    String meter = "lazyloop." + kind + "." + figure.name;
    ToDoubleFunction<MeterFamily<T>> value = family -> family.value(figure, name);
    return figure.isCount
        ? FunctionCounter.builder(meter, this, value).tag(tag, name).register(registry)
        : Gauge.builder(meter, this, value).tag(tag, name).register(registry);
  }

  private synchronized double value(Figure<T> figure, String name) {
    if (System.nanoTime() - readNanos > FRESH_NANOS) {
      read();
    }
    return figure.sums.getOrDefault(name, 0.0);
  }

  /** The counts of a name that has gone are kept until now, as its meters may still be read. */
  private synchronized Set<String> readNames() {
    read();
    Set<String> names = members.values().stream().map(nameOf).collect(toSet());
    figures.forEach(figure -> figure.sums.keySet().retainAll(names));
    return names;
  }

  /** A count grows by each member's growth, so it does not fall when one of them ends. */
  private void read() {
    Map<Long, T> now = source.get();
    for (Figure<T> figure : figures) {
      if (!figure.isCount) {
        figure.sums.clear();
      }
      now.forEach(
          (number, member) -> {
            T earlier = figure.isCount ? members.get(number) : null;
            double counted = earlier == null ? 0 : figure.of.applyAsDouble(earlier);
            double added = figure.of.applyAsDouble(member) - counted;
            figure.sums.merge(nameOf.apply(member), added, Double::sum);
          });
    }
    members = now;
    readNanos = System.nanoTime();
  }
}
