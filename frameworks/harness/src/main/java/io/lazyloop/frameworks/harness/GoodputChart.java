package io.lazyloop.frameworks.harness;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.lazyloop.frameworks.harness.OverloadBench.Peer;
import java.awt.BasicStroke;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.jfree.chart.ChartFactory;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** The goodputs of all runs in a folder, as a table and a chart for each trial. */
record GoodputChart(Path folder) {
  void add(String trial, Peer peer, double offered, double good) throws IOException {
    String name = trial.toLowerCase(Locale.ROOT);
    Path table = Files.createDirectories(folder).resolve(name + ".tsv");
    String row = String.format(Locale.ROOT, "%s\t%.0f\t%.0f%n", peer.name(), offered, good);
    Files.writeString(table, row, CREATE, APPEND);

    var lines = new XYSeriesCollection();
    var renderer = new XYLineAndShapeRenderer();
    for (Peer each : Peer.values()) {
      var line = new XYSeries(each.label);
      Files.readAllLines(table).stream()
          .map(text -> text.split("\t", -1))
          .filter(cells -> cells[0].equals(each.name()))
          .forEach(cells -> line.add(Double.parseDouble(cells[1]), Double.parseDouble(cells[2])));
      if (!line.isEmpty()) {
        renderer.setSeriesPaint(lines.getSeriesCount(), colour(each));
        renderer.setSeriesStroke(
            lines.getSeriesCount(), new BasicStroke(each == Peer.STARTER ? 3.5f : 1.5f));
        lines.addSeries(line);
      }
    }
    JFreeChart chart =
        ChartFactory.createXYLineChart(
            "Spring Boot on one CPU, limited by: " + name,
            "offered requests/s",
            "answers/s within 250 ms",
            lines);
    XYPlot plot = chart.getXYPlot();
    plot.setRenderer(renderer);
    plot.setBackgroundPaint(Color.WHITE);
    plot.setDomainGridlinePaint(Color.LIGHT_GRAY);
    plot.setRangeGridlinePaint(Color.LIGHT_GRAY);
    ChartUtils.saveChartAsPNG(folder.resolve(name + ".png").toFile(), chart, 1000, 480);
  }

  /** From the Okabe-Ito palette, which colour-blind readers can tell apart. */
  private static Color colour(Peer peer) {
    return new Color(
        switch (peer) {
          case STOCK -> 0x444444;
          case BULKHEAD -> 0x009E73;
          case GRADIENT2 -> 0x0072B2;
          case AGENT -> 0xE69F00;
          case STARTER -> 0xD55E00;
        });
  }
}
