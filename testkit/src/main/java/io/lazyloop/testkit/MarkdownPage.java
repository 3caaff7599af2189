package io.lazyloop.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Writes the generated parts of a page of the docs. */
public final class MarkdownPage {
  private MarkdownPage() {}

  /** Returns a table whose first row is its header. */
  public static String table(List<List<String>> rows) {
    var lines = new ArrayList<>(rows);
    lines.add(1, Collections.nCopies(rows.getFirst().size(), "---"));
    var text = new StringBuilder();
    lines.forEach(cells -> text.append("| ").append(String.join(" | ", cells)).append(" |\n"));
    return text.toString();
  }

  /** Replaces what stands between the comments {@code NAME begins} and {@code NAME ends}. */
  public static void replace(Path page, String name, String content) throws IOException {
    String opening = "<!-- " + name + " begins -->\n";
    String closing = "<!-- " + name + " ends -->";
    String text = Files.readString(page).replace("\r\n", "\n");
    int begin = text.indexOf(opening);
    int end = text.indexOf(closing);
    if (begin < 0 || end < begin) {
      throw new IOException(page + " needs the lines " + opening.strip() + " and " + closing);
    }
    Files.writeString(page, text.substring(0, begin) + opening + content + text.substring(end));
  }
}
