package io.lazyloop.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HitStreakTest {
  private final HitStreak streak = new HitStreak();

  private long trustedOf(int reads, int file, int length) {
    return IntStream.range(0, reads).filter(_ -> streak.trusts(file, length)).count();
  }

  @Test
  void aLongRunIsSampledUntilAMiss() {
    assertThat(trustedOf(1024, 1, 4096)).isZero();
    assertThat(trustedOf(160, 1, 4096)).isEqualTo(150);
    streak.missed();
    assertThat(trustedOf(1024, 1, 4096)).isZero();
  }

  @Test
  void anotherFileOrALargeReadIsNeverTrusted() {
    assertThat(trustedOf(2000, 1, 4096)).isPositive();
    assertThat(trustedOf(1024, 2, 4096)).isZero();
    assertThat(trustedOf(2000, 2, 65536)).isZero();
  }
}
