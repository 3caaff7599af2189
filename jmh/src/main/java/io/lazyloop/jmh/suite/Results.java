package io.lazyloop.jmh.suite;

import io.lazyloop.testkit.Rounds;
import io.lazyloop.testkit.Series;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;

/** Every figure of one workload, round by round. It is kept as one CSV file. */
final class Results {
  private static final CSVFormat FORMAT =
      CSVFormat.DEFAULT.builder().setHeader("point", "metric", "peer", "value").get();

  /** The figures of one peer at one point stand in the order of their rounds. */
  private record Sample(String point, Metric metric, Peer peer, double value) {}

  /** One figure of a turn. */
  record Figure(String point, Metric metric, double value) {}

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

  /** Plays rounds, with a dot of progress for each turn, and adds the figures of every turn. */
  <X extends Exception> void play(
      List<Peer> peers, int count, Rounds.Turn<Peer, List<Figure>, X> turn) throws X {
    Rounds<Peer, List<Figure>> rounds =
        Rounds.play(
            peers,
            count,
            peer -> {
              System.err.print('.');
              return turn.take(peer);
            });
    for (Peer peer : peers) {
      rounds.of(peer).stream()
          .flatMap(List::stream)
          .forEach(figure -> add(figure.point(), figure.metric(), peer, figure.value()));
    }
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

  Series series(String point, Metric metric, Peer peer) {
    return new Series(
        samples.stream()
            .filter(s -> s.point().equals(point) && s.metric() == metric && s.peer() == peer)
            .mapToDouble(Sample::value));
  }

  boolean has(String point, Metric metric, Peer peer) {
    return series(point, metric, peer).size() > 0;
  }

  double median(String point, Metric metric, Peer peer) {
    return series(point, metric, peer).median();
  }

  /** How many times better one peer is than another: above 1 is a gain, whatever the metric. */
  double gain(String point, Metric metric, Peer peer, Peer over) {
    Series ours = series(point, metric, peer);
    Series theirs = series(point, metric, over);
    return (metric.higherIsBetter() ? ours.dividedBy(theirs) : theirs.dividedBy(ours)).median();
  }
}
