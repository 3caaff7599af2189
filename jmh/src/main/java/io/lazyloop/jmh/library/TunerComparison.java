package io.lazyloop.jmh.library;

import static io.lazyloop.testkit.SimulatedBackend.UNLIMITED;
import static io.lazyloop.testkit.SimulatedBackend.around;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import io.lazyloop.internal.Load;
import io.lazyloop.internal.tuner.TunerControl;
import io.lazyloop.internal.tuner.TunerTarget;
import io.lazyloop.testkit.SimulatedBackend;
import io.lazyloop.testkit.SimulatedBackend.Figures;
import io.lazyloop.testkit.SimulatedBackend.Limiter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * Runs the tuner and Netflix's limits against the same seeded backends in simulated time, and
 * prints the tables of docs/results.md. Arguments, if any, name the limiters to run.
 */
@SuppressWarnings("UnnecessaryLambda") // Named changes keep the table of scenarios short.
public final class TunerComparison {
  private static final int SEEDS = 20;
  private static final int SCENARIO_SEEDS = 5;
  private static final int START = 20;
  private static final int MAX = 200;

  private record Contender(String name, Function<SimulatedBackend, Limiter> create) {}

  /**
   * A backend of width 40 that {@code before} sets up and {@code change} alters after 60 s. The 60
   * s from then on are measured; both times are multiplied by {@code scale}.
   *
   * @param capacity the most successes a second that a limit of at most {@link #MAX} can get
   */
  private record Scenario(
      String name,
      double capacity,
      int scale,
      Consumer<SimulatedBackend> before,
      Consumer<SimulatedBackend> change) {}

  private static final List<Contender> CONTENDERS =
      List.of(
          new Contender("Tuner", Tuned::new),
          netflix("Gradient2", TunerComparison::gradient2),
          netflix("Vegas", TunerComparison::vegas),
          netflix("Gradient2, windowed", () -> WindowedLimit.newBuilder().build(gradient2())),
          netflix("Vegas, windowed", () -> WindowedLimit.newBuilder().build(vegas())));

  private static final Consumer<SimulatedBackend> NONE = _ -> {};
  private static final Consumer<SimulatedBackend> FALL = b -> b.width = 5;
  private static final Consumer<SimulatedBackend> NOISY =
      b -> b.serviceMillis = random -> 20 * random.nextExponential();
  private static final Consumer<SimulatedBackend> BIMODAL =
      b -> b.serviceMillis = r -> around(r.nextInt(10) == 0 ? 155 : 5, 0.1).applyAsDouble(r);

  private static final List<Scenario> SCENARIOS =
      List.of(
          new Scenario("steady", 2000, 1, NONE, NONE),
          new Scenario("falls to 5", 250, 1, NONE, FALL),
          new Scenario("widens from 5 to 40", 2000, 1, FALL, b -> b.width = 40),
          new Scenario("10 wide, refuses in 1 ms", 500, 1, refusing(10, 1), NONE),
          new Scenario("10 wide, refuses in 20 ms", 500, 1, refusing(10, 20), NONE),
          new Scenario("10 wide, times out in 1 s", 500, 1, refusing(10, 1000), NONE),
          new Scenario("refuses in 1 ms, falls to 5", 250, 1, refusing(40, 1), FALL),
          new Scenario("10% start to fail at any load", 1800, 1, NONE, b -> b.errorShare = 0.1),
          new Scenario("slows to 100 ms", 400, 1, NONE, b -> b.serviceMillis = around(100, 0.1)),
          new Scenario("exponential times", 2000, 1, NOISY, NONE),
          new Scenario("exponential, falls to 5", 250, 1, NOISY, FALL),
          new Scenario("90% 5 ms, 10% 155 ms", 2000, 1, BIMODAL, NONE),
          new Scenario("the same, falls to 5", 250, 1, BIMODAL, FALL),
          new Scenario(
              "1 s tasks, falls to 5", 5, 5, b -> b.serviceMillis = around(1000, 0.1), FALL),
          new Scenario(
              "contended, best at 10",
              SimulatedBackend.contended(10).applyAsDouble(10) / 4,
              1,
              b -> {
                b.width = UNLIMITED;
                b.bestUnderContention = 10;
              },
              NONE),
          new Scenario("no limit", 10_000, 1, b -> b.width = UNLIMITED, NONE),
          new Scenario("100 calls a second", 100, 1, b -> b.arrivalsPerSecond = 100, NONE),
          new Scenario(
              "the same, then 1,600",
              1600,
              1,
              b -> b.arrivalsPerSecond = 100,
              b -> b.arrivalsPerSecond = 1600));

  private TunerComparison() {}

  public static void main(String[] args) {
    List<Contender> contenders =
        CONTENDERS.stream()
            .filter(each -> args.length == 0 || Arrays.asList(args).contains(each.name()))
            .toList();
    System.out.println("limiter | seeds at most 8 from 5 s on | above 32 within 15 s | times");
    contenders.forEach(TunerComparison::printFallAndRecovery);
    System.out.println("\nshare of capacity, mean latency, failed calls");
    System.out.println(contenders.stream().map(Contender::name).toList());
    for (Scenario scenario : SCENARIOS) {
      StringBuilder row = new StringBuilder("| " + scenario.name() + " |");
      contenders.forEach(contender -> row.append(cell(scenario, contender)));
      System.out.println(row);
    }
  }

  private static void printFallAndRecovery(Contender contender) {
    int protectedSeeds = 0;
    double[] down = new double[SEEDS];
    double[] up = new double[SEEDS];
    for (int seed = 0; seed < SEEDS; seed++) {
      SimulatedBackend backend = new SimulatedBackend(40, seed);
      backend.limitBy(contender.create().apply(backend));
      backend.run(60 + seed * 0.37);
      backend.width = 5;
      // The time of the fall is that of the last tenth of a second with a limit above 8.
      for (int tenth = 1; tenth <= 600; tenth++) {
        down[seed] = backend.run(0.1).highest() > 8 ? tenth / 10.0 : down[seed];
      }
      protectedSeeds += down[seed] <= 5 ? 1 : 0;
      backend.width = 40;
      while (up[seed] < 60 && backend.limit() <= 32) {
        backend.run(0.1);
        up[seed] += 0.1;
      }
    }
    Arrays.sort(down);
    Arrays.sort(up);
    System.out.printf(
        Locale.ROOT,
        "| %s | %d | %d | down: median %.1f s, worst %.1f s; up: median %.1f s, worst %.1f s |%n",
        contender.name(),
        protectedSeeds,
        Arrays.stream(up).filter(seconds -> seconds <= 15).count(),
        down[SEEDS / 2],
        down[SEEDS - 1],
        up[SEEDS / 2],
        up[SEEDS - 1]);
  }

  private static String cell(Scenario scenario, Contender contender) {
    List<Figures> runs = new ArrayList<>();
    for (int seed = 0; seed < SCENARIO_SEEDS; seed++) {
      SimulatedBackend backend = new SimulatedBackend(40, seed);
      scenario.before().accept(backend);
      backend.limitBy(contender.create().apply(backend));
      backend.run(60 * scenario.scale());
      scenario.change().accept(backend);
      runs.add(backend.run(60 * scenario.scale()));
    }
    double failed = mean(runs, Figures::failedShare);
    return String.format(
        Locale.ROOT,
        " %.2f, %.0f ms%s |",
        mean(runs, Figures::perSecond) / scenario.capacity(),
        mean(runs, Figures::latencyMillis),
        failed == 0 ? "" : String.format(Locale.ROOT, ", %.1f%%", 100 * failed));
  }

  private static double mean(List<Figures> runs, ToDoubleFunction<Figures> figure) {
    return runs.stream().mapToDouble(figure).average().orElseThrow();
  }

  private static Consumer<SimulatedBackend> refusing(int width, double millis) {
    return backend -> {
      backend.width = width;
      backend.refusalMillis = millis;
    };
  }

  /** Its default floor of 20 would keep it from following most of these backends. */
  private static Limit gradient2() {
    return Gradient2Limit.newBuilder().initialLimit(START).minLimit(1).maxConcurrency(MAX).build();
  }

  private static Limit vegas() {
    return VegasLimit.newBuilder().initialLimit(START).maxConcurrency(MAX).build();
  }

  /** Gives the limit a sample for each call, and a failure as a drop, as its own limiters do. */
  private static Contender netflix(String name, Supplier<Limit> create) {
    return new Contender(
        name,
        _ -> {
          Limit limit = create.get();
          return new Limiter() {
            @Override
            public int limit() {
              return limit.getLimit();
            }

            @Override
            public void ended(long start, long nanos, int runningAtStart, boolean failed) {
              limit.onSample(start, nanos, runningAtStart, failed);
            }
          };
        });
  }

  /** The tuner with its default interval. */
  private static final class Tuned implements Limiter, TunerTarget {
    private final SimulatedBackend backend;
    private final TunerControl control;
    private int limit = START;

    Tuned(SimulatedBackend backend) {
      this.backend = backend;
      control = new TunerControl(this, 1, MAX, 100 * SimulatedBackend.MILLI, _ -> {});
    }

    @Override
    public int limit() {
      return limit;
    }

    @Override
    public long tick(long now) {
      return control.tick(now);
    }

    @Override
    public Load counts() {
      return new Load(
          backend.running, backend.completed, backend.completed, backend.failed, 0, 0, 0);
    }

    @Override
    public int concurrency() {
      return limit;
    }

    @Override
    public void setConcurrency(int concurrency) {
      limit = concurrency;
    }
  }
}
