package io.lazyloop;

import static io.lazyloop.SimulatedLane.ioBound;
import static io.lazyloop.testkit.SimulatedBackend.contended;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.Tuner.Decision;
import io.lazyloop.Tuner.Setting;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TunerSearchTest {
  private static final int SEEDS = 20;
  private static final double NOISE = 0.1;

  private static IntToDoubleFunction workload(String kind, int best) {
    return kind.equals("io") ? ioBound(best) : contended(best);
  }

  @ParameterizedTest
  @CsvSource({
    "io, 40, 4", "io, 40, 400", "contended, 40, 4", "contended, 40, 400",
    "io, 10, 1", "io, 2, 20", "contended, 10, 1", "contended, 2, 20"
  })
  void comesWithinATenthOfTheBestFixedSetting(String kind, int best, int start) {
    for (int seed = 0; seed < SEEDS; seed++) {
      SimulatedLane lane = new SimulatedLane(workload(kind, best), start, NOISE, seed);
      lane.run(120);
      assertThat(lane.run(300)).as("seed %d: %s", seed, lane.decisions).isGreaterThan(0.9);
      assertThat(lane.finish()).as("seed %d", seed).isLessThanOrEqualTo(best * 3);
    }
  }

  @ParameterizedTest
  @CsvSource({"io, 40, contended, 8", "contended, 8, io, 200", "io, 20, io, 200"})
  void followsAChangeOfWorkload(String before, int bestBefore, String after, int bestAfter) {
    for (int seed = 0; seed < SEEDS; seed++) {
      SimulatedLane lane = new SimulatedLane(workload(before, bestBefore), bestBefore, NOISE, seed);
      lane.run(600);
      lane.perSecond = workload(after, bestAfter);
      lane.run(120);
      assertThat(lane.run(300)).as("seed %d: %s", seed, lane.decisions).isGreaterThan(0.9);
    }
  }

  @Test
  void noiseAloneDoesNotDriveTheLimitUp() {
    for (int seed = 0; seed < SEEDS; seed++) {
      SimulatedLane lane = new SimulatedLane(running -> 5000, 20, NOISE, seed, 20, 2000);
      lane.run(3600);
      assertThat(lane.decisions).as("seed %d", seed).hasSizeLessThanOrEqualTo(12);
      assertThat(lane.finish()).as("seed %d", seed).isLessThanOrEqualTo(45);
    }
  }

  @Test
  void aSteadyWorkloadGetsASteadyAnswer() {
    SimulatedLane lane = new SimulatedLane(contended(40), 4, 0, 0);
    lane.run(120);
    assertThat(lane.decisions.getFirst())
        .extracting(Decision::setting, Decision::from, Decision::to, Decision::reason)
        .containsExactly(Setting.CONCURRENCY, 4, 6, "throughput rose with more");
    lane.decisions.clear();
    lane.run(3600);
    assertThat(lane.decisions).isEmpty();
  }

  @Test
  void aLimitThatIsNotInUseIsNeitherGrownNorSqueezed() {
    SimulatedLane lane = new SimulatedLane(ioBound(1000), 100, NOISE, 0);
    lane.demand = 10;
    for (int minute = 0; minute < 30; minute++) {
      lane.run(60);
      double speedUp = 1 + minute;
      lane.perSecond = running -> running * 50 * speedUp;
    }
    assertThat(lane.highestLimit).isLessThanOrEqualTo(100);
    assertThat(lane.lowestLimit).isGreaterThanOrEqualTo(100);
  }

  @Test
  void anIdleLaneIsLeftAlone() {
    SimulatedLane lane = new SimulatedLane(ioBound(40), 100, NOISE, 0);
    lane.demand = 0;
    lane.run(600);
    assertThat(lane.decisions).isEmpty();
    assertThat(lane.limit).isEqualTo(100);
  }

  @ParameterizedTest
  @CsvSource({"io, 1, 50", "contended, 500, 30"})
  void staysWithinItsBoundsEvenToProbe(String kind, int start, int expected) {
    int best = kind.equals("io") ? 200 : 5;
    SimulatedLane lane = new SimulatedLane(workload(kind, best), start, 0, 0, 30, 50);
    lane.run(600);
    assertThat(lane.lowestLimit).isEqualTo(30);
    assertThat(lane.highestLimit).isEqualTo(50);
    assertThat(lane.finish()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    // full posts, quota posts, empty polls -> capacity, quota
    "50, 0, 5, 100, 10",
    "0, 50, 5, 100, 50",
    "50, 50, 0, 8, 10",
    "0, 0, 5, 8, 10"
  })
  void growsOnlyAQueueThatBothOverflowsAndRunsDry(
      int full, int overQuota, int empty, int capacity, int quota) {
    SimulatedLane lane = new SimulatedLane(ioBound(40), 40, NOISE, 0);
    lane.fullPostsPerTick = full;
    lane.quotaPostsPerTick = overQuota;
    lane.emptyPollsPerTick = empty;
    lane.run(300);
    assertThat(lane.capacity).isEqualTo(capacity);
    assertThat(lane.quota).isEqualTo(quota);
  }

  @Test
  void aProbeThatStallsTheWorkIsWithdrawn() {
    SimulatedLane lane = new SimulatedLane(running -> running < 20 ? 0 : 1000, 20, 0, 0);
    assertThat(lane.run(600)).isGreaterThan(0.9);
    assertThat(lane.lowestLimit).isLessThan(20);
  }

  @Test
  void aLimitSetByHandIsTheNewStart() {
    SimulatedLane lane = new SimulatedLane(ioBound(40), 40, 0, 0);
    lane.run(60);
    lane.decisions.clear();
    lane.limit = 4;
    lane.run(60);
    assertThat(lane.decisions.getFirst().from()).isEqualTo(4);
  }
}
