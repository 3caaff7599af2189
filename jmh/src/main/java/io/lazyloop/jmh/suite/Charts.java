package io.lazyloop.jmh.suite;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.io.IOException;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jfree.chart.ChartFactory;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.StandardChartTheme;
import org.jfree.chart.axis.LogarithmicAxis;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.labels.StandardCategoryItemLabelGenerator;
import org.jfree.chart.plot.CategoryPlot;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.category.BarRenderer;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.category.DefaultCategoryDataset;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** The report's charts. A peer has the same colour in each. */
final class Charts {
  private static final int WIDTH = 1000;
  private static final int HEIGHT = 480;
  private static final String LOAD = "offered requests/s";

  /** A line of a chart. */
  private record Curve(String name, Peer peer, boolean dashed, Results results) {}

  private Charts() {}

  /** Draws each chart whose workloads have run, and returns the titles by file name. */
  static Map<String, String> draw(Map<String, Results> byName, Path folder) throws IOException {
    Map<String, JFreeChart> charts = new LinkedHashMap<>();
    if (byName.containsKey("echo") || byName.containsKey("light")) {
      charts.put("cpu-per-request.png", cpuPerRequest(byName));
    }
    List<Curve> latency = curves(byName, "latency", "");
    if (!latency.isEmpty()) {
      var plot = lines(latency, Metric.P99, new NumberAxis(LOAD), logAxis(Metric.P99.label));
      charts.put("latency.png", chart("Latency against load, one CPU", plot));
    }
    List<Curve> goodput = curves(byName, "overload.plain", "");
    goodput.addAll(curves(byName, "overload.lane", " with a lane"));
    if (!goodput.isEmpty()) {
      var plot =
          lines(goodput, Metric.GOODPUT, logAxis(LOAD), new NumberAxis(Metric.GOODPUT.label));
      charts.put("goodput.png", chart("Goodput against offered load, one CPU", plot));
    }
    Map<String, String> titles = new LinkedHashMap<>();
    for (var chart : charts.entrySet()) {
      ChartUtils.saveChartAsPNG(
          folder.resolve(chart.getKey()).toFile(), chart.getValue(), WIDTH, HEIGHT);
      titles.put(chart.getKey(), chart.getValue().getTitle().getText());
    }
    return titles;
  }

  private static JFreeChart cpuPerRequest(Map<String, Results> byName) {
    var bars = new DefaultCategoryDataset();
    addBars(bars, byName, "echo", "flat out, 256 connections, one CPU");
    addBars(bars, byName, "light", "20,000 requests/s, all CPUs");
    JFreeChart chart =
        ChartFactory.createBarChart(
            "Server CPU per request (lower is better)", null, Metric.CPU_PER_REQUEST.label, bars);
    theme().apply(chart);
    CategoryPlot plot = chart.getCategoryPlot();
    plot.getRangeAxis().setUpperMargin(0.1);
    var renderer = (BarRenderer) plot.getRenderer();
    renderer.setItemMargin(0.08);
    renderer.setDefaultItemLabelGenerator(
        new StandardCategoryItemLabelGenerator("{2}", format("0.0")));
    renderer.setDefaultItemLabelFont(theme().getRegularFont());
    renderer.setDefaultItemLabelsVisible(true);
    for (int row = 0; row < bars.getRowCount(); row++) {
      renderer.setSeriesPaint(row, colour((Peer) bars.getRowKey(row)));
    }
    return chart;
  }

  private static void addBars(
      DefaultCategoryDataset bars, Map<String, Results> byName, String workload, String group) {
    Results results = byName.getOrDefault(workload, new Results());
    for (Peer peer : results.peers()) {
      String point = results.points().getLast();
      bars.addValue(results.median(point, Metric.CPU_PER_REQUEST, peer), peer, group);
    }
  }

  private static List<Curve> curves(Map<String, Results> byName, String workload, String suffix) {
    Results results = byName.getOrDefault(workload, new Results());
    var curves = new ArrayList<Curve>();
    for (Peer peer : results.peers()) {
      curves.add(new Curve(peer + suffix, peer, !suffix.isEmpty(), results));
    }
    return curves;
  }

  private static XYPlot lines(List<Curve> curves, Metric metric, NumberAxis x, NumberAxis y) {
    var data = new XYSeriesCollection();
    for (Curve curve : curves) {
      var series = new XYSeries(curve.name());
      for (String point : curve.results().points()) {
        series.add(Double.parseDouble(point), curve.results().median(point, metric, curve.peer()));
      }
      data.addSeries(series);
    }
    var renderer = new XYLineAndShapeRenderer();
    renderer.setDrawSeriesLineAsPath(true);
    for (int i = 0; i < curves.size(); i++) {
      Curve curve = curves.get(i);
      float width = curve.peer() == Peer.LAZYLOOP ? 3.5f : 1.5f;
      float[] dashes = curve.dashed() ? new float[] {8, 5} : new float[] {1, 0};
      renderer.setSeriesPaint(i, colour(curve.peer()));
      renderer.setSeriesStroke(
          i, new BasicStroke(width, BasicStroke.CAP_BUTT, BasicStroke.JOIN_ROUND, 1, dashes, 0));
    }
    return new XYPlot(data, x, y, renderer);
  }

  private static JFreeChart chart(String title, XYPlot plot) {
    var chart = new JFreeChart(title, plot);
    // The theme would otherwise replace the peers' colours and strokes.
    var renderer = (XYLineAndShapeRenderer) plot.getRenderer();
    renderer.setAutoPopulateSeriesPaint(false);
    renderer.setAutoPopulateSeriesStroke(false);
    theme().apply(chart);
    return chart;
  }

  private static NumberAxis logAxis(String label) {
    var axis = new LogarithmicAxis(label);
    axis.setNumberFormatOverride(format("#,##0.##"));
    return axis;
  }

  private static StandardChartTheme theme() {
    var theme = new StandardChartTheme("plain", false);
    theme.setExtraLargeFont(new Font(Font.SANS_SERIF, Font.BOLD, 18));
    theme.setLargeFont(new Font(Font.SANS_SERIF, Font.PLAIN, 15));
    theme.setRegularFont(new Font(Font.SANS_SERIF, Font.PLAIN, 14));
    theme.setPlotBackgroundPaint(Color.WHITE);
    theme.setPlotOutlinePaint(Color.WHITE);
    theme.setDomainGridlinePaint(Color.LIGHT_GRAY);
    theme.setRangeGridlinePaint(Color.LIGHT_GRAY);
    theme.setBarPainter(new StandardBarPainter());
    return theme;
  }

  private static NumberFormat format(String pattern) {
    return new DecimalFormat(pattern, DecimalFormatSymbols.getInstance(Locale.ROOT));
  }

  /** From the Okabe-Ito palette, which colour-blind readers can tell apart, and two greys. */
  private static Color colour(Peer peer) {
    return new Color(
        switch (peer) {
          case PLATFORM -> 0xCC79A7;
          case STOCK -> 0x444444;
          case EMPTY_AGENT -> 0xAAAAAA;
          case OTHER_JDK -> 0x000000;
          case OTHER_JDK_POLLER3 -> 0xF0E442;
          case NETTY_EPOLL -> 0x0072B2;
          case NETTY_URING -> 0x56B4E9;
          case GO -> 0x009E73;
          case LAZYLOOP -> 0xD55E00;
          case LAZYLOOP_SERVER -> 0xE69F00;
        });
  }
}
