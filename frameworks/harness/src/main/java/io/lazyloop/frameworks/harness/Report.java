package io.lazyloop.frameworks.harness;

import static io.lazyloop.frameworks.harness.Column.FRESH_RATE;
import static io.lazyloop.frameworks.harness.Column.FRESH_RATIO;
import static io.lazyloop.frameworks.harness.Column.LIGHT_P99;
import static io.lazyloop.frameworks.harness.Column.PEAK_RATE;
import static io.lazyloop.frameworks.harness.Column.PEAK_RATIO;
import static io.lazyloop.frameworks.harness.Column.PROGRAM_COST;
import static io.lazyloop.frameworks.harness.Column.PROGRAM_CPU;
import static io.lazyloop.frameworks.harness.Column.QUICK_P99;
import static io.lazyloop.frameworks.harness.Column.SLOW_P99;

import io.lazyloop.testkit.Machine;
import io.lazyloop.testkit.MarkdownPage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The figures that measurements have left in a folder, and the published tables that they make.
 * Each line of its file is a subject, a peer, a {@link Column} and a cell, separated by tabs. A
 * later line replaces an earlier one for the same cell.
 */
record Report(Path folder) {
  /** A table has the rows with a figure in one of its own columns, and no empty column. */
  private record Table(String title, Set<Column> own, Set<Column> borrowed) {}

  private static final Set<Column> PEAK = EnumSet.of(PEAK_RATE, PEAK_RATIO);
  private static final List<Table> TABLES =
      List.of(
          new Table("Stacks", EnumSet.range(Column.FLAT_CPU, LIGHT_P99), PEAK),
          new Table("Quick requests beside slow ones", EnumSet.of(QUICK_P99, SLOW_P99), PEAK),
          new Table("A fresh JVM", EnumSet.of(FRESH_RATE, FRESH_RATIO), PEAK),
          new Table("Whole programs", EnumSet.of(PROGRAM_CPU, PROGRAM_COST), Set.of()));

  /** Keeps the figures of one peer against stock. */
  void add(String subject, String peer, Map<Column, String> cells) throws IOException {
    List<String> lines = new ArrayList<>(lines());
    cells.forEach(
        (column, cell) -> lines.add(String.join("\t", subject, peer, column.name(), cell)));
    Files.createDirectories(folder);
    Files.writeString(machine(), Machine.describe());
    Files.write(figures(), lines);
  }

  String render() throws IOException {
    Map<String, Map<Column, String>> rows = new TreeMap<>();
    for (String line : lines()) {
      String[] fields = line.split("\t", -1);
      if (fields.length != 4) {
        throw new IOException(figures() + " is damaged at: " + line);
      }
      rows.computeIfAbsent(fields[0] + "\t" + fields[1], _ -> new EnumMap<>(Column.class))
          .put(Column.valueOf(fields[2]), fields[3]);
    }
    if (rows.isEmpty()) {
      throw new IOException("there are no results in " + folder);
    }
    var text =
        new StringBuilder("Measured on " + Files.readString(machine()) + ".\n")
            .append(
                "Of two figures in a cell, the first is stock's. A ratio is the peer's figure divided by stock's, and \"cheaper\" is the reverse for CPU.\n")
            .append(
                "Each is the median of the rounds' own ratios, with their range in brackets.\n");
    TABLES.forEach(table -> text.append(render(table, rows)));
    return text.toString();
  }

  private static String render(Table table, Map<String, Map<Column, String>> all) {
    Map<String, Map<Column, String>> rows = new TreeMap<>(all);
    rows.values().removeIf(cells -> cells.keySet().stream().noneMatch(table.own()::contains));
    if (rows.isEmpty()) {
      return "";
    }
    List<Column> columns =
        Stream.of(Column.values())
            .filter(column -> table.own().contains(column) || table.borrowed().contains(column))
            .filter(column -> rows.values().stream().anyMatch(cells -> cells.containsKey(column)))
            .toList();
    var lines = new ArrayList<List<String>>();
    lines.add(line("Scenario\tPeer", columns.stream().map(column -> column.heading)));
    rows.forEach(
        (key, cells) ->
            lines.add(line(key, columns.stream().map(column -> cells.getOrDefault(column, "")))));
    return "\n### " + table.title() + "\n\n" + MarkdownPage.table(lines);
  }

  private static List<String> line(String key, Stream<String> cells) {
    return Stream.concat(Stream.of(key.split("\t", -1)), cells).toList();
  }

  private List<String> lines() throws IOException {
    return Files.exists(figures()) ? Files.readAllLines(figures()) : List.of();
  }

  private Path figures() {
    return folder.resolve("figures.tsv");
  }

  private Path machine() {
    return folder.resolve("machine.txt");
  }
}
