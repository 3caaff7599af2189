package io.lazyloop.samples.load;

import java.util.stream.DoubleStream;

/** The summary of rounds that a noisy neighbour disturbs least. */
public final class Median {
  private Median() {}

  public static double of(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
