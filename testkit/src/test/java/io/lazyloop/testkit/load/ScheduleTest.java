package io.lazyloop.testkit.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  @Test
  void pacedRequestsAreEvenlySpaced() {
    assertThat(gaps(Load.paced(1, 1000)).distinct()).containsExactly(1_000_000L);
  }

  @Test
  void randomGapsAreExponentialAroundTheSameMean() {
    Load load = Load.poisson(1, 1000);
    assertThat(gaps(load).average().orElseThrow()).isBetween(970_000.0, 1_030_000.0);
    // The share of exponential gaps that exceed their mean is 1/e.
    assertThat(gaps(load).filter(gap -> gap > 1_000_000).count()).isBetween(3550L, 3800L);
  }

  @Test
  void slowRequestsNeedHalfOfTheServersCpus() {
    var schedule = new Schedule(Load.mixed(2000, 4));
    long slow = 0;
    for (; schedule.dueNanos() < 100_000_000_000L; schedule.advance()) {
      slow += schedule.isSlow() ? 1 : 0;
    }
    assertThat(Load.SLOW_WORK.multipliedBy(slow).toSeconds()).isBetween(190L, 210L);
  }

  private static LongStream gaps(Load load) {
    var schedule = new Schedule(load);
    return LongStream.generate(
            () -> {
              long before = schedule.dueNanos();
              schedule.advance();
              return schedule.dueNanos() - before;
            })
        .limit(10_000);
  }
}
