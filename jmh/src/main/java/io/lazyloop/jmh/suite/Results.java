package io.lazyloop.jmh.suite;

import io.lazyloop.samples.load.Median;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;

/** Every figure of one workload, round by round. It is kept as one CSV file. */
final class Results {
  private static final CSVFormat FORMAT =
      CSVFormat.DEFAULT.builder().setHeader("point", "metric", "peer", "value").get();

  /** The figures of one peer at one point stand in the order of their rounds. */
  private record Sample(String point, Metric metric, Peer peer, double value) {}

  private final List<Sample> samples = new ArrayList<>();

  static Results read(Path file) throws IOException {
    var results = new Results();
    try (var rows =
        FORMAT.builder().setSkipHeaderRecord(true).get().parse(Files.newBufferedReader(file))) {
      for (CSVRecord row : rows) {
        results.add(
            row.get("point"),
            Metric.valueOf(row.get("metric")),
            Peer.valueOf(row.get("peer")),
            Double.parseDouble(row.get("value")));
      }
    } catch (IllegalArgumentException e) {
      throw new IOException(file + " is damaged: " + e.getMessage(), e);
    }
    return results;
  }

  /** The file appears whole or not at all, since its presence marks the workload as done. */
  void write(Path file) throws IOException {
    Path partial = file.resolveSibling(file.getFileName() + ".partial");
    try (var rows = FORMAT.print(Files.newBufferedWriter(partial))) {
      for (Sample sample : samples) {
        rows.printRecord(
            sample.point(), sample.metric().name(), sample.peer().name(), sample.value());
      }
    }
    Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
  }

  void add(String point, Metric metric, Peer peer, double value) {
    samples.add(new Sample(point, metric, peer, value));
  }

  List<String> points() {
    return distinct(Sample::point);
  }

  List<Metric> metrics() {
    return distinct(Sample::metric);
  }

  List<Peer> peers() {
    return distinct(Sample::peer).stream().sorted().toList();
  }

  private <T> List<T> distinct(Function<Sample, T> column) {
    return samples.stream().map(column).distinct().toList();
  }

  double[] values(String point, Metric metric, Peer peer) {
    return samples.stream()
        .filter(s -> s.point().equals(point) && s.metric() == metric && s.peer() == peer)
        .mapToDouble(Sample::value)
        .toArray();
  }

  boolean has(String point, Metric metric, Peer peer) {
    return values(point, metric, peer).length > 0;
  }

  double median(String point, Metric metric, Peer peer) {
    return Median.of(DoubleStream.of(values(point, metric, peer)));
  }

  /** Half the range of the rounds, as a share of their median. */
  double spread(String point, Metric metric, Peer peer) {
    var rounds = DoubleStream.of(values(point, metric, peer)).summaryStatistics();
    return (rounds.getMax() - rounds.getMin()) / 2 / Math.abs(median(point, metric, peer));
  }

  /** The median of each round's own ratio, so that the machine's drift cancels out. */
  double gain(String point, Metric metric, Peer peer, Peer over) {
    double[] ours = values(point, metric, peer);
    double[] theirs = values(point, metric, over);
    return Median.of(
        IntStream.range(0, ours.length).mapToDouble(i -> metric.gain(ours[i], theirs[i])));
  }
}
