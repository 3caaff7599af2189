package io.lazyloop.jmh.suite;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lazyloop.jmh.CpuProfiler;
import io.lazyloop.jmh.suite.Results.Figure;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.BenchmarkList;
import org.openjdk.jmh.runner.BenchmarkListEntry;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * One JMH benchmark method. A turn is one fork, so peers interleave.
 *
 * @param method its full name
 * @param parameters the names of its JMH parameters
 */
record JmhWorkload(String method, Set<String> parameters) implements Workload {
  private static final String THREADS_PARAMETER = "threads";
  private static final int WARM_UP_ITERATIONS = 6;
  private static final int ITERATIONS = 2;

  /** Every benchmark in the jar, so that a new one joins the report by itself. */
  static List<JmhWorkload> all() {
    var silence = OutputFormatFactory.createFormatInstance(System.err, VerboseMode.SILENT);
    return BenchmarkList.defaultList().getAll(silence, List.of()).stream()
        .map(JmhWorkload::of)
        .distinct()
        .toList();
  }

  private static JmhWorkload of(BenchmarkListEntry entry) {
    return new JmhWorkload(entry.getUsername(), entry.getParams().orElse(Map.of()).keySet());
  }

  /** {@code SchedulerBenchmark.pingPong} is {@code scheduler.ping-pong}. */
  @Override
  public String name() {
    return classAndMethod()
        .replace("Benchmark.", ".")
        .replaceAll("(?<=[a-z])(?=[A-Z])", "-")
        .toLowerCase(Locale.ROOT);
  }

  private String classAndMethod() {
    return method.substring(method.lastIndexOf('.', method.lastIndexOf('.') - 1) + 1);
  }

  @Override
  public String description() {
    return "JMH: `" + classAndMethod() + "`.";
  }

  @Override
  public String axis() {
    return "";
  }

  @Override
  public boolean suits(Peer peer) {
    return switch (peer) {
      case STOCK, EMPTY_AGENT, OTHER_JDK, OTHER_JDK_POLLER3, LAZYLOOP -> true;
      case PLATFORM -> parameters.contains(THREADS_PARAMETER);
      case NETTY_EPOLL, NETTY_URING, GO, LAZYLOOP_SERVER -> false;
    };
  }

  @Override
  public Results measure(List<Peer> peers, Effort effort, Launcher launcher)
      throws RunnerException {
    var results = new Results();
    results.play(peers, effort.slowRounds(), peer -> takeTurn(options(peer, effort, launcher)));
    return results;
  }

  private static List<Figure> takeTurn(Options options) throws RunnerException {
    var figures = new ArrayList<Figure>();
    for (RunResult fork : new Runner(options).run()) {
      String point = pointOf(fork.getParams());
      figures.add(new Figure(point, Metric.CPU_PER_OPERATION, score(fork, CpuProfiler.LABEL)));
      figures.add(new Figure(point, Metric.TIME_PER_OPERATION, fork.getPrimaryResult().getScore()));
      figures.add(new Figure(point, Metric.ALLOCATION, score(fork, "gc.alloc.rate.norm")));
    }
    return figures;
  }

  private Options options(Peer peer, Effort effort, Launcher launcher) {
    List<String> jvmOptions = launcher.jvmOptions(peer);
    jvmOptions.add("--enable-native-access=ALL-UNNAMED");
    jvmOptions.add("--sun-misc-unsafe-memory-access=allow");
    // Each combination of parameters is a fork of its own, so those benchmarks get shorter ones.
    boolean manyForks = !Set.of(THREADS_PARAMETER).containsAll(parameters);
    TimeValue iteration =
        TimeValue.milliseconds(effort.turn().toMillis() * 3 / (manyForks ? 8 : 4));
    return new OptionsBuilder()
        .include("^" + Pattern.quote(method) + "$")
        .param(THREADS_PARAMETER, Launcher.threadsOf(peer))
        .jvm(launcher.homeOf(peer).resolve("bin", "java").toString())
        .jvmArgs(jvmOptions.toArray(String[]::new))
        .forks(1)
        .mode(Mode.AverageTime)
        .timeUnit(TimeUnit.NANOSECONDS)
        .warmupIterations(WARM_UP_ITERATIONS)
        .warmupTime(iteration)
        .measurementIterations(ITERATIONS)
        .measurementTime(iteration)
        .timeout(TimeValue.seconds(60))
        .addProfiler(CpuProfiler.class)
        .addProfiler(GCProfiler.class)
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT)
        .build();
  }

  private static String pointOf(BenchmarkParams parameters) {
    return parameters.getParamsKeys().stream()
        .filter(key -> !key.equals(THREADS_PARAMETER))
        .map(key -> key + "=" + parameters.getParam(key))
        .collect(joining(", "));
  }

  private static double score(RunResult fork, String label) {
    return requireNonNull(fork.getSecondaryResults().get(label), label).getScore();
  }
}
