package io.lazyloop.agent.tool;

import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Outcome;
import io.lazyloop.testkit.Rounds;
import io.lazyloop.testkit.Series;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** {@code compare}: runs the user's service with and without the agent, under the user's load. */
public final class Compare {
  private static final String STOCK = "stock";
  private static final String LAZYLOOP = "lazyloop";

  /**
   * The agent goes first, so that whatever it has against the service or its options shows at once.
   */
  private static final List<String> SIDES = List.of(LAZYLOOP, STOCK);

  /**
   * The run of the load that counts, and what the service used: CPUs on average, and memory at the
   * end.
   */
  private record Turn(LoadReport load, double cpus, double megabytes) {}

  private record Figure(String label, String format, ToDoubleFunction<Turn> of) {}

  private static final List<Figure> FIGURES =
      List.of(
          new Figure("requests/s", "%,.0f", turn -> turn.load().perSecond()),
          new Figure("p99, ms", "%.2f", turn -> turn.load().p99Millis()),
          new Figure(
              "CPU per request, us", "%.1f", turn -> 1e6 * turn.cpus() / turn.load().perSecond()),
          new Figure("CPUs in use", "%.2f", Turn::cpus),
          new Figure("resident memory, MB", "%,.0f", Turn::megabytes));

  private final CompareOptions options;
  private final String agentFlag;
  private final Children children;
  private final Path log;
  private int turns;

  private Compare(CompareOptions options, Children children)
      throws IOException, URISyntaxException {
    this.options = options;
    this.children = children;
    // Strict, so that an agent that cannot serve the JVM is not measured as if it had.
    String flag =
        "-javaagent:"
            + MemberSurvey.agentJar()
            + "=strict=true"
            + (options.agentOptions().isEmpty() ? "" : "," + options.agentOptions());
    // The JVM splits its variable at spaces outside quotes.
    agentFlag = "'" + flag.replace("'", "'\"'\"'") + "'";
    log = Files.createTempFile("lazyloop-compare", ".log");
    log.toFile().deleteOnExit();
  }

  /** Returns the exit status. */
  public static int run(List<String> arguments) throws URISyntaxException {
    CompareOptions options = CompareOptions.parse(arguments);
    if (System.getProperty("os.name").startsWith("Windows")) {
      throw new UnsupportedOperationException("compare needs Linux or macOS");
    }
    var children = new Children();
    try {
      var compare = new Compare(options, children);
      return report(Rounds.play(SIDES, options.rounds(), compare::takeTurn));
    } catch (IOException failure) {
      // After Ctrl-C the failure is only that the service has been stopped.
      System.err.println(children.isExiting() ? "" : "\nlazyloop: " + failure.getMessage());
      return 1;
    }
  }

  private Turn takeTurn(String side) throws IOException {
    System.err.printf(
        "round %d of %d, %-9s starting", turns++ / SIDES.size() + 1, options.rounds(), side + ":");
    try (var service = new Service(options, children, log)) {
      service.start(side.equals(LAZYLOOP) ? agentFlag : null);
      long ready = System.nanoTime();
      System.err.print(options.warmUp().isZero() ? "" : ", warming up");
      while (System.nanoTime() - ready < options.warmUp().toNanos()) {
        runLoad();
        service.requireListening();
      }
      System.err.print(", measuring");
      Usage before = service.usage();
      long start = System.nanoTime();
      LoadReport load = runLoad();
      double seconds = (System.nanoTime() - start) / 1e9;
      Usage after = service.usage();
      var turn =
          new Turn(
              load,
              (after.cpuSeconds() - before.cpuSeconds()) / seconds,
              after.residentKilobytes() / 1024.0);
      System.err.printf(
          Locale.ROOT,
          ": %.2f CPUs%s%n",
          turn.cpus(),
          Double.isNaN(load.perSecond())
              ? ""
              : String.format(Locale.ROOT, ", %,.0f requests/s", load.perSecond()));
      return turn;
    }
  }

  private LoadReport runLoad() throws IOException {
    ChildProcess.Builder load =
        ChildProcess.of("sh", "-c", options.load()).named("the load").patience(options.timeout());
    Outcome outcome = children.start(load).finish("");
    if (outcome.status() != 0) {
      throw new IOException(
          ("the load ended with status " + outcome.status() + "\n" + outcome.output()).strip());
    }
    return new LoadReport(outcome.output());
  }

  private static int report(Rounds<String, Turn> rounds) {
    for (String side : SIDES.reversed()) {
      System.out.printf("%nThe load's output in the last round, on %s:%n", side);
      System.out.print(rounds.of(side).getLast().load().text().indent(2));
    }
    Table table =
        new Table(
                0,
                "median of " + rounds.of(STOCK).size(),
                STOCK,
                LAZYLOOP,
                "change (95% confidence)")
            .alignLeft(3);
    for (Figure figure : FIGURES) {
      Series stock = rounds.series(STOCK, figure.of());
      Series lazyloop = rounds.series(LAZYLOOP, figure.of());
      if (stock.stream().allMatch(Double::isFinite)
          && lazyloop.stream().allMatch(Double::isFinite)) {
        table.add(
            figure.label(),
            String.format(Locale.ROOT, figure.format(), stock.median()),
            String.format(Locale.ROOT, figure.format(), lazyloop.median()),
            Difference.describe(stock, lazyloop));
      }
    }
    table.lines(FIGURES.size()).forEach(System.out::println);
    if (Double.isNaN(rounds.of(STOCK).getLast().load().perSecond())) {
      System.out.println(
          "\nThe load printed no 'Requests/sec: N'. The CPUs compare only if both sides served the same rate.");
    }
    int status = 0;
    for (String side : SIDES.reversed()) {
      long failed = rounds.of(side).stream().filter(turn -> turn.load().hasFailures()).count();
      if (failed > 0) {
        System.out.printf(
            "%nRequests failed on %s in %d of the rounds, so its figures may mislead.%n",
            side, failed);
        status = 1;
      }
    }
    return status;
  }
}
