package io.lazyloop.agent.tool;

import static java.util.Comparator.comparingDouble;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;

/**
 * A table of lanes, groups or pools, those in most trouble first. Those of one name cannot be told
 * apart, so they share a row.
 *
 * @param <T> a member's snapshot
 */
final class MemberTable<T> {
  /** What a column says of a row's health. */
  enum Role {
    RUNNING,
    LIMIT,
    /** A level of work that waits. */
    BACKLOG,
    /** A level that says nothing of health. */
    LEVEL,
    /** A count of work that succeeded. */
    GOOD,
    /** A count of work that failed or was turned away. */
    BAD;

    boolean isCount() {
      return this == GOOD || this == BAD;
    }
  }

  private record Column<T>(String heading, Role role, ToLongFunction<T> figure) {}

  private final String heading;
  private final Function<T, String> name;
  private final List<Column<T>> columns = new ArrayList<>();

  MemberTable(String heading, Function<T, String> name) {
    this.heading = heading;
    this.name = name;
  }

  MemberTable<T> column(String heading, Role role, ToLongFunction<T> figure) {
    columns.add(new Column<>(heading, role, figure));
    return this;
  }

  /** Shows levels as they are after the interval, and counts as rates over it. */
  Table between(List<T> before, List<T> after, LongFunction<String> rate) {
    Map<String, long[]> earlier = sums(before);
    Map<String, long[]> rows = sums(after);
    rows.forEach(
        (key, row) -> subtractCounts(row, earlier.getOrDefault(key, new long[row.length])));

    List<Object> headings = new ArrayList<>(List.of(heading));
    columns.forEach(column -> headings.add(column.heading()));
    Table table = new Table(0, headings.toArray());
    rows.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(worstFirst()))
        .forEach(row -> table.add(cells(row.getKey(), row.getValue(), rate)));
    return table;
  }

  /**
   * By the share of work that went wrong, then by the backlog for each slot, then by slots used.
   */
  private Comparator<long[]> worstFirst() {
    Comparator<long[]> byTrouble =
        comparingDouble(row -> total(row, Role.BAD) / Math.max(1, ended(row)));
    return byTrouble
        .thenComparingDouble(row -> perSlot(row, Role.BACKLOG))
        .thenComparingDouble(row -> perSlot(row, Role.RUNNING))
        .reversed();
  }

  private double ended(long[] row) {
    return total(row, Role.BAD) + total(row, Role.GOOD);
  }

  private double perSlot(long[] row, Role role) {
    return total(row, role) / Math.max(1, total(row, Role.LIMIT));
  }

  private double total(long[] row, Role role) {
    long total = 0;
    for (int index = 0; index < row.length; index++) {
      total += columns.get(index).role() == role ? row[index] : 0;
    }
    return (double) total;
  }

  private Map<String, long[]> sums(List<T> members) {
    Map<String, long[]> rows = new TreeMap<>();
    for (T member : members) {
      long[] row = rows.computeIfAbsent(name.apply(member), _ -> new long[columns.size()]);
      for (int index = 0; index < row.length; index++) {
        row[index] += columns.get(index).figure().applyAsLong(member);
      }
    }
    return rows;
  }

  /** A sum falls when one of the members that share a row ends. */
  private void subtractCounts(long[] row, long[] earlier) {
    for (int index = 0; index < row.length; index++) {
      if (columns.get(index).role().isCount()) {
        row[index] = Math.max(0, row[index] - earlier[index]);
      }
    }
  }

  private Object[] cells(String key, long[] row, LongFunction<String> rate) {
    List<Object> cells = new ArrayList<>(List.of(key));
    for (int index = 0; index < row.length; index++) {
      cells.add(columns.get(index).role().isCount() ? rate.apply(row[index]) : row[index]);
    }
    return cells.toArray();
  }
}
