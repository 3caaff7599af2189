package io.lazyloop.jmh.suite;

import io.lazyloop.testkit.MarkdownPage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Turns a folder of results into {@code report.md} and its charts. */
final class Report {
  private static final String CHARTS = "charts";

  private final Path folder;

  Report(Path folder) {
    this.folder = folder;
  }

  Path resultsOf(Workload workload) {
    return folder.resolve(workload.name() + ".csv");
  }

  /** Says where the figures come from. It is written by the run that measures them. */
  Path machine() {
    return folder.resolve("machine.txt");
  }

  /** Names the other JDK. It is a file of its own, which a run without that JDK leaves alone. */
  Path otherJdk() {
    return folder.resolve("other-jdk.txt");
  }

  Path write() throws IOException {
    return Files.writeString(folder.resolve("report.md"), render(folder));
  }

  /** Replaces what stands between the markers of a page, and draws the charts beside it. */
  void publish(Path page) throws IOException {
    MarkdownPage.replace(page, "report", render(page.toAbsolutePath().resolveSibling("")));
  }

  private String render(Path pageFolder) throws IOException {
    Map<Workload, Results> all = new LinkedHashMap<>();
    Map<String, Results> byName = new LinkedHashMap<>();
    for (Workload workload : Catalogue.all()) {
      if (Files.exists(resultsOf(workload))) {
        Results results = Results.read(resultsOf(workload));
        all.put(workload, results);
        byName.put(workload.name(), results);
      }
    }
    if (all.isEmpty()) {
      throw new IOException("there are no results in " + folder);
    }
    var text = new StringBuilder(Files.readString(machine()));
    if (Files.exists(otherJdk())) {
      text.append(Files.readString(otherJdk()));
    }
    text.append("\nA cell is the median of its rounds, ± half their range. In brackets: how many")
        .append(" times better than stock, so higher is always better.\n");
    Charts.draw(byName, Files.createDirectories(pageFolder.resolve(CHARTS)))
        .forEach((file, title) -> text.append("\n![%s](%s/%s)\n".formatted(title, CHARTS, file)));
    if (all.values().stream().anyMatch(results -> results.peers().contains(Peer.LAZYLOOP))) {
      text.append("\n### Where lazyloop loses\n\n")
          .append("Netty keeps its buffers in native memory, which is not counted, so the memory")
          .append(" rows leave it out.\n\n")
          .append(Tables.losses(all));
    }
    all.forEach((workload, results) -> text.append(section(workload, results)));
    return text.toString();
  }

  private static String section(Workload workload, Results results) {
    String point = results.points().getFirst();
    int rounds =
        results.series(point, results.metrics().getFirst(), results.peers().getFirst()).size();
    return "\n### %s\n\n%s Rounds: %d.\n\n%s%s"
        .formatted(
            workload.name(),
            workload.description(),
            rounds,
            Tables.of(workload, results),
            results.metrics().contains(Metric.MEMORY)
                ? "\n" + Tables.growth(workload, results)
                : "");
  }
}
