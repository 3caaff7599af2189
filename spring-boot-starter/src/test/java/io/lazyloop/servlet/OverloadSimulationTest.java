package io.lazyloop.servlet;

import static io.lazyloop.servlet.SimulatedService.MS;
import static io.lazyloop.servlet.SimulatedService.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.Priority;
import io.lazyloop.servlet.SimulatedService.Request;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The filter's two rules in simulated time, with the same arrivals in every run. */
class OverloadSimulationTest {
  private static final int SEEDS = 5;

  /** Enough for faults that depend on where in a window something happens. */
  private static final int MANY_SEEDS = 60;

  static Stream<Named<UnaryOperator<SimulatedService>>> healthy() {
    return Stream.of(
        Named.of("70% of the CPU", s -> s.offer(700, 0, 20, r -> r.cpu = s.exponential(MS))),
        Named.of("70%, in pieces of 50 ms", s -> s.offer(14, 0, 500, r -> r.cpu = 50 * MS)),
        Named.of(
            "70%, one in 100 computes for 50 ms",
            s -> s.offer(470, 0, 30, r -> r.cpu = s.random.nextInt(100) == 0 ? 50 * MS : MS)),
        Named.of("70%, with a pause", s -> s.offer(700, 0, 5, r -> r.cpu = MS).pause(2, 200 * MS)),
        Named.of("a burst of 300", s -> s.offer(300_000, 1, 1.001, r -> r.cpu = MS)),
        Named.of(
            "70% of a pool, with a pause",
            s -> s.offer(700, 0, 10, r -> r.pooled = s.exponential(10 * MS)).pause(2, 200 * MS)),
        Named.of("5,000 wait 2 s", s -> s.offer(2500, 0, 6, r -> r.unpooled = 2 * SECOND)),
        Named.of(
            "5,000 wait 2 s on average",
            s -> s.offer(2500, 0, 6, r -> r.unpooled = s.exponential(2 * SECOND))),
        Named.of(
            "slow requests join quick ones",
            s ->
                s.offer(1000, 0, 6, r -> r.unpooled = 5 * MS)
                    .offer(2500, 2, 6, r -> r.unpooled = s.exponential(2 * SECOND))),
        Named.of(
            "a backend slows, and bears it",
            s -> s.offer(2500, 0, 6, r -> r.unpooled = s.now < 2 * SECOND ? 10 * MS : 2 * SECOND)),
        Named.of(
            "a backend slows, by random times",
            s ->
                s.offer(
                    1000,
                    0,
                    6,
                    r -> r.unpooled = s.exponential(s.now < 2 * SECOND ? 10 * MS : 2 * SECOND))),
        Named.of("a backend slows steadily", s -> s.offer(1000, 0, 6, r -> r.unpooled = climb(s))),
        Named.of(
            "a backend slows steadily, at 70% of the CPU",
            s ->
                s.offer(
                    700,
                    0,
                    8,
                    r -> {
                      r.cpu = MS;
                      r.unpooled = climb(s);
                    })),
        Named.of(
            "a backend slows and recovers in turn",
            s -> s.offer(700, 0, 12, r -> r.unpooled = 10 * MS + s.now % (2 * SECOND) / 4)),
        Named.of(
            "a backend's latency swings",
            s ->
                s.offer(
                    700, 0, 10, r -> r.unpooled = (long) (MS * (55 + 45 * Math.sin(s.now / 1e8))))),
        Named.of(
            "70% of a pool, with hiccups",
            s ->
                s.offer(
                    700, 0, 9, r -> r.pooled = (s.now % (3 * SECOND) > 2700 * MS ? 50 : 10) * MS)),
        Named.of(
            "a burst of 2,000 at a pool",
            s ->
                s.offer(200, 0, 5, r -> r.pooled = 10 * MS)
                    .offer(20_000, 1, 1.1, r -> r.pooled = 10 * MS)),
        Named.of(
            "load and latency rise at once",
            s ->
                s.offer(300, 0, 2, r -> r.unpooled = 10 * MS)
                    .offer(3000, 2, 6, r -> r.unpooled = 100 * MS + s.exponential(100 * MS))),
        Named.of(
            "load rises tenfold, and meets a pause",
            s ->
                s.offer(300, 0, 2, r -> r.unpooled = 20 * MS)
                    .offer(3000, 2, 5, r -> r.unpooled = 20 * MS)
                    .pause(1.9 + 0.3 * s.random.nextDouble(), 200 * MS)),
        Named.of(
            "a busy backend, on a host that stalls",
            s -> s.stalls(0.08, 15 * MS, 10).offer(2500, 0, 10, r -> r.unpooled = 10 * MS)),
        Named.of(
            "70% of a slow pool",
            s -> s.offer(5, 0, 1000, r -> r.pooled = s.exponential(1400 * MS))));
  }

  /** From 10 ms to a second, in three seconds. */
  private static long climb(SimulatedService service) {
    return Math.clamp((service.now - SECOND) / 3, 10 * MS, SECOND);
  }

  @ParameterizedTest
  @MethodSource("healthy")
  void aHealthyServiceIsNotRefused(UnaryOperator<SimulatedService> load) {
    for (int seed = 0; seed < SEEDS; seed++) {
      SimulatedService service = load.apply(new SimulatedService(seed)).run();
      assertThat(service.refusedShare(0, 1000)).as("seed %d", seed).isLessThan(0.001);
    }
  }

  @ParameterizedTest
  @CsvSource({"cpu, 2, 0.9", "cpu, 5, 0.8", "pool, 2, 0.9", "pool, 5, 0.8"})
  void overloadKeepsItsGoodputAndEndsWithIt(String limit, int times, double share) {
    Consumer<Request> kind = limit.equals("cpu") ? r -> r.cpu = MS : r -> r.pooled = 10 * MS;
    for (int seed = 0; seed < SEEDS; seed++) {
      SimulatedService service = new SimulatedService(seed).offer(700, 0, 2, kind);
      service.offer(1000 * times, 2, 10, kind).offer(700, 10, 13, kind).run();

      assertThat(service.goodput(3, 10)).as("seed %d", seed).isGreaterThan(1000 * share);
      assertThat(service.p99Millis(4, 10)).as("seed %d", seed).isLessThan(100);
      assertThat(service.refusedShare(11, 13)).as("seed %d", seed).isZero();
      assertThat(service.limit).isEqualTo(Integer.MAX_VALUE);
    }
  }

  /** A stall must not end a trial or hide a climb, either of which leaves no goodput at all. */
  @ParameterizedTest
  @CsvSource({"2, 0", "2, 0.2", "5, 0", "5, 0.2"})
  void aPoolKeepsItsGoodputOnAHostThatStalls(int times, double barging) {
    for (int seed = 0; seed < MANY_SEEDS / 3; seed++) {
      SimulatedService service = new SimulatedService(seed).stalls(0.08, 15 * MS, 6);
      service.barging = barging;
      service.acceptCpu = 60_000;
      service.offer(700, 0, 1, r -> r.pooled = 10 * MS);
      service.offer(1000 * times, 1, 6, r -> r.pooled = 10 * MS).run();

      assertThat(service.goodput(2, 6)).as("seed %d", seed).isGreaterThan(750);
    }
  }

  @ParameterizedTest
  @CsvSource({"cpu", "pool"})
  void refusingGoesOnAfterLongPauses(String limit) {
    Consumer<Request> kind = limit.equals("cpu") ? r -> r.cpu = MS : r -> r.pooled = 10 * MS;
    for (int seed = 0; seed < SEEDS; seed++) {
      SimulatedService service = new SimulatedService(seed).offer(2000, 0, 4.5, kind);
      service.pause(1.5, 330 * MS).pause(2.1, 800 * MS).run();

      assertThat(service.goodput(3.2, 4.5)).as("seed %d", seed).isGreaterThan(850);
      assertThat(service.p99Millis(3.2, 4.5)).as("seed %d", seed).isLessThan(100);
    }
  }

  /** A stall must not leave a probe so few slots that it never ends. */
  @Test
  void aLargePoolKeepsItsGoodputOnAHostThatStalls() {
    for (int seed = 0; seed < MANY_SEEDS / 3; seed++) {
      SimulatedService service = new SimulatedService(seed).stalls(0.08, 15 * MS, 8);
      service.poolSize = 50;
      service.offer(700, 0, 2, r -> r.pooled = 50 * MS);
      service.offer(2000, 2, 8, r -> r.pooled = 50 * MS).run();

      assertThat(service.goodput(5, 8)).as("seed %d", seed).isGreaterThan(750);
    }
  }

  @Test
  void aPoolThatSlowsUnderTheSameLoadKeepsItsGoodput() {
    for (int seed = 0; seed < SEEDS; seed++) {
      SimulatedService service = new SimulatedService(seed);
      service.offer(700, 0, 12, r -> r.pooled = (service.now < 2 * SECOND ? 10 : 30) * MS).run();

      assertThat(service.goodput(6, 12)).as("seed %d", seed).isGreaterThan(0.9 * 333);
    }
  }

  /** Only ticks move the trial on, as nothing arrives or ends. */
  @Test
  void aTrialEndsWhenItsBackendHangs() {
    SimulatedService service = new SimulatedService(1);
    service.offer(2000, 0, 0.3, r -> r.pooled = service.now < 100 * MS ? 10 * MS : 60 * SECOND);

    assertThat(service.run().between(0, 1))
        .anyMatch(r -> r.turn != null)
        .allMatch(r -> r.began > 0 && r.began < SECOND);
  }

  @Test
  void aTrialEndsWhenItsBackendHangsWhileTheCpuIsBusy() {
    SimulatedService service = new SimulatedService(1);
    service.offer(2000, 0, 0.3, r -> r.pooled = service.now < 100 * MS ? 10 * MS : 60 * SECOND);

    assertThat(service.compute(0.3, 20, 15 * MS).run().between(0, 1))
        .anyMatch(r -> r.turn != null)
        .allMatch(r -> r.began > 0 && r.began < 8 * SECOND);
  }

  @Test
  void aLongPauseDoesNotLoseThePoolsLimit() {
    SimulatedService service = new SimulatedService(1).offer(5000, 0, 8, r -> r.pooled = 10 * MS);

    assertThat(service.pause(0.5, 800 * MS).run().goodput(4, 8)).isGreaterThan(900);
  }

  @Test
  void aPauseIsNotTakenForThePoolsLatency() {
    for (int seed = 0; seed < MANY_SEEDS; seed++) {
      double pausedAt = 0.5 + 0.04 * seed;
      double from = Math.max(1.5, pausedAt + 0.5);
      SimulatedService service = new SimulatedService(seed);
      service.offer(5000, 0, from + 2, r -> r.pooled = 10 * MS).pause(pausedAt, 150 * MS).run();

      assertThat(service.p99Millis(from, from + 2)).as("seed %d", seed).isLessThan(100);
    }
  }

  @Test
  void aPoolWhoseRequestsDifferKeepsItsGoodput() {
    for (int seed = 0; seed < MANY_SEEDS; seed++) {
      SimulatedService service = new SimulatedService(seed);
      service.offer(5000, 0, 7, r -> r.pooled = service.exponential(10 * MS)).run();

      assertThat(service.goodput(1, 7)).as("seed %d", seed).isGreaterThan(800);
    }
  }

  @Test
  void anOverloadIsSeenAtOnceAfterSlowRequests() {
    SimulatedService service =
        new SimulatedService(1).offer(500, 0, 4, r -> r.unpooled = 2 * SECOND);

    assertThat(service.offer(5000, 7, 12, r -> r.pooled = 10 * MS).run().goodput(9, 12))
        .isGreaterThan(900);
  }

  @Test
  void anOverloadIsSeenAtOnceAfterAQueueThatDrainedByItself() {
    Consumer<Request> kind = r -> r.pooled = 10 * MS;
    for (int seed = 0; seed < SEEDS; seed++) {
      SimulatedService service = new SimulatedService(seed).offer(200, 0, 5, kind);
      service.offer(20_000, 1, 1.1, kind).offer(5000, 5, 10, kind).run();

      assertThat(service.goodput(6, 10)).as("seed %d", seed).isGreaterThan(900);
    }
  }

  @Test
  void streamsDoNotUseUpThePoolsLimit() {
    SimulatedService service =
        new SimulatedService(1).offer(300, 0, 1, r -> r.unpooled = 60 * SECOND);
    service.offer(700, 0, 10, r -> r.pooled = 10 * MS).offer(2000, 10, 16, r -> r.pooled = 10 * MS);

    assertThat(service.run().goodput(12, 16)).isGreaterThan(900);
  }

  @Test
  void aLimitThatStreamsFillLetsALoneRequestIn() {
    SimulatedService service = new SimulatedService(1).offer(2000, 0, 3, r -> r.pooled = 10 * MS);
    service.offer(500, 3, 3.1, r -> r.unpooled = 60 * SECOND);
    service.offer(2, 5, 10, r -> r.pooled = 10 * MS).run();

    assertThat(service.between(5, 10))
        .isNotEmpty()
        .allMatch(r -> r.latency > 0 && r.latency < 50 * MS);
  }

  @ParameterizedTest
  @CsvSource({"150", "2000"})
  void aLimitFromAnOverloadDoesNotHoldBackSlowRequestsAfterIt(long millis) {
    SimulatedService service = new SimulatedService(1).offer(2000, 0, 3, r -> r.pooled = 10 * MS);
    service.offer(2500, 3, 8, r -> r.unpooled = millis * MS).run();

    assertThat(service.refusedShare(2, 3)).isGreaterThan(0.4);
    assertThat(service.refusedShare(4, 8)).isZero();
  }

  @Test
  void theLowBandIsRefusedFirst() {
    SimulatedService service = new SimulatedService(1).offer(600, 0, 10, r -> r.cpu = MS);
    service.offer(
        1400,
        0,
        10,
        r -> {
          r.cpu = MS;
          r.band = Priority.LOW;
        });
    List<Request> requests = service.run().between(1, 10);

    assertThat(refusedShare(requests, Priority.LOW)).isGreaterThan(0.6);
    assertThat(refusedShare(requests, Priority.MEDIUM)).isLessThan(0.02);
  }

  private static double refusedShare(List<Request> requests, Priority band) {
    return SimulatedService.refusedShare(requests.stream().filter(r -> r.band == band).toList());
  }
}
