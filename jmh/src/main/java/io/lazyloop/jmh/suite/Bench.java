package io.lazyloop.jmh.suite;

import io.lazyloop.testkit.OtherJdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line of {@code scripts/bench}. */
@Command(
    name = "scripts/bench",
    description = {
      "Compares lazyloop with its peers, and writes tables and charts.",
      "For ordinary programs against stock, see scripts/bench --parity --help."
    },
    sortOptions = false,
    usageHelpWidth = 100)
@SuppressWarnings({"FieldCanBeFinal", "FieldCanBeLocal"}) // picocli writes the fields.
public final class Bench implements Callable<Integer> {
  /** The longest workloads take about a minute by themselves. */
  private static final Duration PIECE_LAST_START = Duration.ofSeconds(20);

  @Parameters(
      paramLabel = "WORKLOAD",
      split = ",",
      description = "Workloads or groups of them, as --list shows. Default: those of the form.")
  private List<String> names = List.of();

  @Option(names = "--full", description = "Every workload, with more and longer turns.")
  private boolean full;

  @Option(
      names = "--peers",
      paramLabel = "PEER",
      split = ",",
      description = "Of ${COMPLETION-CANDIDATES}. Default: all that can run here.")
  private List<Peer> peers = List.of();

  @Option(names = "--rounds", paramLabel = "N", description = "Turns of each peer at each point.")
  private @Nullable Integer rounds;

  @Option(
      names = "--piece",
      description = "Skip workloads that have results, and stop after about a minute.")
  private boolean piece;

  @Option(
      names = "--out",
      paramLabel = "FOLDER",
      description = "Where results add up. Default: bench-results/quick or bench-results/full.")
  private @Nullable Path out;

  @Option(names = "--report", description = "Measure nothing: report the results so far.")
  private boolean reportOnly;

  @Option(
      names = "--publish",
      paramLabel = "PAGE",
      description = "Also put the report between the markers of a Markdown page.")
  private @Nullable Path page;

  @Option(names = "--agent", paramLabel = "JAR", description = "The agent's jar.")
  private Path agent = Path.of("agent", "target", "lazyloop.jar");

  @Option(
      names = "--agent-options",
      paramLabel = "OPTIONS",
      description = "For example backend=epoll,loops=1.")
  private String agentOptions = "";

  @Option(
      names = "--other-jdk",
      paramLabel = "HOME",
      description =
          "Another JDK, whose stock virtual threads become the peers other-jdk and other-jdk-poller3.")
  private @Nullable Path otherJdkHome;

  @Option(names = "--list", description = "List the workloads.")
  private boolean list;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  @SuppressWarnings("UnusedVariable")
  private boolean help;

  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec spec;

  public static void main(String[] args) {
    System.setProperty("java.awt.headless", "true");
    System.exit(new CommandLine(new Bench()).setOverwrittenOptionsAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (list) {
      Catalogue.all().forEach(w -> System.out.printf("%-24s %s%n", w.name(), w.description()));
      return ExitCode.OK;
    }
    Path folder = out != null ? out : Path.of("bench-results", full ? "full" : "quick");
    var report = new Report(folder);
    try {
      int left = reportOnly ? 0 : measure(folder, report);
      Path written = report.write();
      if (page != null) {
        report.publish(page);
      }
      if (left == 0) {
        System.out.print(Files.readString(written));
      }
      System.err.println("The report is in " + written);
      if (left > 0) {
        System.err.println("Workloads left: " + left + ". Run the same command again.");
      }
      return ExitCode.OK;
    } catch (IOException e) {
      System.err.println("\nThe benchmarks failed: " + e);
      return ExitCode.SOFTWARE;
    }
  }

  /** Returns how many workloads are left for later pieces. */
  private int measure(Path folder, Report report) throws Exception {
    Effort effort = effort();
    List<Workload> workloads = workloads();
    OtherJdk otherJdk = otherJdkHome == null ? null : OtherJdk.at(otherJdkHome);
    List<Peer> running = runningPeers(otherJdk);
    workloads.removeIf(workload -> running.stream().noneMatch(workload::suits));
    if (workloads.isEmpty()) {
      throw usage("None of these workloads runs on " + running + ".");
    }
    if (piece) {
      workloads.removeIf(workload -> Files.exists(report.resultsOf(workload)));
    }
    Files.createDirectories(folder);
    long start = System.nanoTime();
    try (var launcher = new Launcher(agent, agentOptions, otherJdk, folder)) {
      for (int done = 0; done < workloads.size(); done++) {
        if (piece && since(start).compareTo(PIECE_LAST_START) > 0) {
          return workloads.size() - done;
        }
        Workload workload = workloads.get(done);
        long workloadStart = System.nanoTime();
        System.err.printf("[%d/%d] %s:", done + 1, workloads.size(), workload.name());
        List<Peer> suited = running.stream().filter(workload::suits).toList();
        Results results = workload.measure(suited, effort, launcher);
        Files.writeString(report.machine(), Launcher.describeMachine(agentOptions));
        if (otherJdk != null) {
          Files.writeString(report.otherJdk(), "`other-jdk` is JDK " + otherJdk.version() + ".\n");
        }
        results.write(report.resultsOf(workload));
        System.err.printf(" %d s%n", since(workloadStart).toSeconds());
      }
    }
    return 0;
  }

  private Effort effort() {
    Effort form = full ? Effort.FULL : Effort.QUICK;
    if (rounds != null && rounds < 1) {
      throw usage("--rounds must be at least 1.");
    }
    return rounds == null ? form : form.withRounds(rounds);
  }

  private List<Workload> workloads() {
    List<Workload> workloads = Catalogue.all();
    List<String> wanted = names.isEmpty() && !full ? Catalogue.QUICK : names;
    for (String name : wanted) {
      if (workloads.stream().noneMatch(workload -> Catalogue.selects(name, workload.name()))) {
        List<String> known = workloads.stream().map(Workload::name).toList();
        throw usage("There is no workload '" + name + "'. Choose from " + known + ".");
      }
    }
    if (!wanted.isEmpty()) {
      workloads.removeIf(
          workload -> wanted.stream().noneMatch(n -> Catalogue.selects(n, workload.name())));
    }
    return workloads;
  }

  /** A peer that cannot run is skipped, unless it was asked for by name. */
  private List<Peer> runningPeers(@Nullable OtherJdk otherJdk) {
    var running = new ArrayList<Peer>();
    for (Peer peer :
        Stream.of(Peer.values()).filter(p -> peers.isEmpty() || peers.contains(p)).toList()) {
      Optional<String> obstacle = Launcher.obstacle(peer, otherJdk);
      if (obstacle.isEmpty()) {
        running.add(peer);
      } else if (peers.isEmpty()) {
        System.err.println("Skipping " + peer + ": " + obstacle.get());
      } else {
        throw usage(peer + " cannot run here: " + obstacle.get());
      }
    }
    if (running.stream().anyMatch(Peer::needsAgent) && !Files.isRegularFile(agent)) {
      throw usage("There is no agent at " + agent + ".");
    }
    return running;
  }

  private ParameterException usage(String message) {
    return new ParameterException(spec.commandLine(), message);
  }

  private static Duration since(long startNanos) {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }
}
