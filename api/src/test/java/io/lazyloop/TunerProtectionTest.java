package io.lazyloop;

import static io.lazyloop.testkit.SimulatedBackend.around;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.Tuner.Decision;
import io.lazyloop.testkit.SimulatedBackend;
import io.lazyloop.testkit.SimulatedBackend.Figures;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tuner against backends that slow down and fail, in simulated time. */
class TunerProtectionTest {
  private static final int SEEDS = 20;

  private SimulatedTuner tuner;

  /** Runs a check for each seed, on a backend of width 40 whose calls take 20 ms. */
  private void forEachSeed(int start, Consumer<SimulatedBackend> check) {
    forEachSeed(start, 1, check);
  }

  private void forEachSeed(int start, int min, Consumer<SimulatedBackend> check) {
    for (int seed = 0; seed < SEEDS; seed++) {
      SimulatedBackend backend = new SimulatedBackend(40, seed);
      tuner = new SimulatedTuner(backend, start, min, 200);
      backend.limitBy(tuner);
      try {
        check.accept(backend);
      } catch (AssertionError failure) {
        throw new AssertionError("seed " + seed + ": " + tuner.decisions, failure);
      }
    }
  }

  /** The backend changes at moments that fall into every phase of the search. */
  @ParameterizedTest
  @CsvSource({"2, 25", "12, 6", "21.3, 30", "40.7, 300"})
  void followsAFallFromFortyToFiveAndTheRecovery(double secondsBefore, double secondsNarrow) {
    forEachSeed(
        20,
        backend -> {
          backend.run(secondsBefore);
          backend.width = 5;
          backend.run(5);
          Figures narrow = backend.run(secondsNarrow - 5);
          assertThat(narrow.highest()).isLessThanOrEqualTo(8);
          assertThat(narrow.perSecond()).isGreaterThan(0.8 * 250);
          assertThat(tuner.decisions).anyMatch(cut -> cut.reason().startsWith("latency rose"));
          backend.width = 40;
          assertThat(backend.run(15).highest()).isGreaterThan(32);
          assertThat(tuner.decisions.getLast().to()).isGreaterThan(32);
        });
  }

  @ParameterizedTest
  @CsvSource({"10, 3, 1", "10, 3, 4", "50, 8, 1", "50, 8, 4"})
  void followsAFallSoonAfterASlowStart(double slowdown, double secondsSlow, double secondsWarm) {
    forEachSeed(
        20,
        backend -> {
          backend.warmUp(slowdown, secondsSlow);
          backend.run(secondsWarm);
          backend.width = 5;
          backend.run(5);
          assertStaysLowAndRecovers(backend);
        });
  }

  /** The five seconds are those for which the process runs. */
  @ParameterizedTest
  @ValueSource(doubles = {-2, -1.8, -1, -0.1, 0, 0.1, 0.25, 0.4, 0.6, 2})
  void followsAFallWheneverTheProcessIsPaused(double secondsAfterFall) {
    for (double pause : new double[] {2, 60}) {
      for (double slowdown : new double[] {1, 10}) {
        forEachSeed(
            20,
            backend -> {
              backend.warmUp(slowdown, slowdown == 1 ? 0.1 : 3);
              runWithPause(backend, 2, 2 + secondsAfterFall, pause);
              backend.width = 5;
              runWithPause(backend, 5, secondsAfterFall, pause);
              assertStaysLowAndRecovers(backend);
            });
      }
    }
  }

  private static void runWithPause(
      SimulatedBackend backend, double seconds, double pauseAt, double pause) {
    if (pauseAt < 0 || pauseAt >= seconds) {
      backend.run(seconds);
    } else {
      backend.run(pauseAt);
      backend.pause(pause);
      backend.run(seconds - pauseAt);
    }
  }

  private static void assertStaysLowAndRecovers(SimulatedBackend backend) {
    Figures narrow = backend.run(7);
    assertThat(narrow.highest()).isLessThanOrEqualTo(8);
    assertThat(narrow.perSecond()).isGreaterThan(0.8 * 250);
    backend.width = 40;
    assertThat(backend.run(15).highest()).isGreaterThan(32);
  }

  @ParameterizedTest
  @CsvSource({"0.06, 4", "0.06, 200", "1, 4", "1, 200", "20, 200", "1000, 4", "1000, 200"})
  void fewCallsFailAtABackendThatFailsBeyondItsWidth(double refusalMillis, int start) {
    forEachSeed(
        start,
        backend -> {
          backend.width = 10;
          backend.refusalMillis = refusalMillis;
          backend.run(5);
          Figures tuned = backend.run(60);
          assertThat(tuned.failedShare()).isLessThan(0.05);
          assertThat(tuned.perSecond()).isGreaterThan(0.6 * 500);
        });
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.01, 0.04, 0.3, 0.7})
  void failuresThatDoNotDependOnLoadCostLittleThroughput(double share) {
    forEachSeed(
        40,
        backend -> {
          backend.run(10);
          backend.errorShare = share;
          backend.run(20);
          assertThat(backend.run(30).perSecond()).isGreaterThan(0.8 * 2000 * (1 - share));
        });
  }

  @Test
  void anOutageTakesTheLimitToItsMinimumUntilItEnds() {
    forEachSeed(
        40,
        2,
        backend -> {
          backend.run(10);
          backend.errorShare = 1;
          backend.run(2);
          assertThat(backend.run(60).highest()).isEqualTo(2);
          backend.errorShare = 0;
          assertThat(backend.run(15).highest()).isGreaterThan(32);
          // The outage's failures must not have become the usual ones.
          backend.run(5);
          backend.refusalMillis = 20;
          backend.width = 10;
          backend.run(2);
          assertThat(backend.run(20).failedShare()).isLessThan(0.05);
        });
  }

  @Test
  void aCutIsTakenBackIfTheBackendIsJustSlower() {
    forEachSeed(
        40,
        backend -> {
          backend.run(20);
          backend.serviceMillis = around(100, 0.1);
          assertThat(backend.run(5).lowest()).isLessThan(20);
          assertThat(backend.run(20).perSecond()).isGreaterThan(0.85 * 400);
          assertThat(tuner.decisions)
              .extracting(Decision::reason)
              .contains("work is as slow with less");
        });
  }

  @Test
  void aBackendThatIsSlowerAndNarrowerGetsItsNewWidth() {
    forEachSeed(
        40,
        backend -> {
          backend.run(20);
          backend.serviceMillis = around(60, 0.1);
          backend.width = 16;
          backend.run(5);
          Figures after = backend.run(10);
          assertThat(after.latencyMillis()).as("150 ms at the old limit").isLessThan(100);
          assertThat(after.perSecond()).isGreaterThan(0.8 * 16 / 0.060);
        });
  }

  @Test
  void aPauseCutsNothing() {
    forEachSeed(
        40,
        backend -> {
          for (double seconds : new double[] {0.05, 0.15, 0.5, 3}) {
            backend.run(5);
            backend.freeze(seconds);
          }
          backend.run(5);
          assertThat(tuner.decisions).noneMatch(cut -> cut.reason().startsWith("latency rose"));
        });
  }

  @Test
  void protectsTheBackendFromCallersWhoAreFewerThanTheLimit() {
    forEachSeed(
        200,
        backend -> {
          backend.callers = 30;
          backend.run(2);
          backend.width = 5;
          backend.run(2);
          assertThat(backend.limit()).isLessThanOrEqualTo(8);
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 5})
  void aLimitThatIsNotInUseDoesNotStayCut(int callers) {
    forEachSeed(
        32,
        backend -> {
          backend.callers = 32;
          backend.run(1.5);
          backend.width = 2;
          backend.run(2);
          assertThat(backend.limit()).isLessThanOrEqualTo(8);
          backend.width = 40;
          backend.callers = callers;
          backend.run(8);
          backend.callers = 32;
          assertThat(backend.run(1).perSecond()).isGreaterThan(0.9 * 1600);
        });
  }
}
