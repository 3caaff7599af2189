package io.lazyloop.agent.tool;

import io.lazyloop.agent.diagnostics.Text;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** Columns of figures, aligned right, and of names, aligned left. */
final class Table {
  private final BitSet nameColumns = new BitSet();
  private final List<List<String>> rows = new ArrayList<>();

  Table(int nameColumn, Object... headings) {
    nameColumns.set(nameColumn);
    add(headings);
  }

  Table alignLeft(int column) {
    nameColumns.set(column);
    return this;
  }

  void add(Object... cells) {
    rows.add(Stream.of(cells).map(cell -> Text.oneLine(cell.toString())).toList());
  }

  private int size() {
    return rows.size() - 1;
  }

  /** An empty line, the headings and the first rows; nothing if there are no rows. */
  List<String> lines(int maxRows) {
    if (size() == 0) {
      return List.of();
    }
    int hidden = size() - 1 > maxRows ? size() - maxRows : 0; // saying "1 more" saves no line
    List<List<String>> shown = rows.subList(0, rows.size() - hidden);
    int[] widths = new int[rows.getFirst().size()];
    for (List<String> row : shown) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], row.get(column).length());
      }
    }
    List<String> lines = new ArrayList<>(List.of(""));
    for (List<String> row : shown) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        String cell = row.get(column);
        String padding = " ".repeat(widths[column] - cell.length());
        line.append(nameColumns.get(column) ? cell + padding : padding + cell).append("  ");
      }
      lines.add(line.toString().stripTrailing());
    }
    if (hidden > 0) {
      lines.add("... and " + hidden + " more");
    }
    return lines;
  }
}
