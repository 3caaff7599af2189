package io.lazyloop.testkit;

import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** One figure of one peer, in the order of the {@link Rounds}. */
public final class Series {
  private final double[] values;
  private final double[] sorted;

  public Series(DoubleStream figures) {
    values = figures.toArray();
    sorted = DoubleStream.of(values).sorted().toArray();
  }

  public DoubleStream stream() {
    return DoubleStream.of(values);
  }

  public int size() {
    return values.length;
  }

  /** Returns the summary that a noisy neighbour disturbs least. */
  public double median() {
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  public double min() {
    return sorted[0];
  }

  public double max() {
    return sorted[sorted.length - 1];
  }

  /** Returns half the range, as a share of the median. */
  public double spread() {
    return (max() - min()) / 2 / Math.abs(median());
  }

  /** Returns each round's own ratio, in which the machine's drift cancels out. 0 / 0 is 1. */
  public Series dividedBy(Series other) {
    return new Series(
        IntStream.range(0, values.length)
            .mapToDouble(i -> values[i] == other.values[i] ? 1 : values[i] / other.values[i]));
  }
}
