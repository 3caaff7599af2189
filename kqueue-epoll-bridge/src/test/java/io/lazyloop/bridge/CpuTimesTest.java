package io.lazyloop.bridge;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class CpuTimesTest {
  @Test
  void nicedIdleAndWaitingTimeAreSpare() {
    assertThat(spareTicks("cpu  1 20 300 4000 50000 600000 7 8 9 10\ncpu0 1 1 1 1 1\n"))
        .isEqualTo(54_020);
    assertThat(spareTicks("cpu  0 0 0 98765432109876 0 0 0 0 0 0\n")).isEqualTo(98765432109876L);
    assertThat(spareTicks("cpu  0 0 0 0 0 0 0 0 0 0\n")).isZero();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void eachReadingIsNewAndCountsThisProcess() throws Exception {
    CpuTimes times = new CpuTimes();
    for (int reading = 0; reading < 3; reading++) {
      long before = nanosByOtherMeans();
      long available = times.availableNanos();
      // The other means round four figures down to ticks, and waiting time may step back.
      assertThat(available).isBetween(before - 50_000_000, nanosByOtherMeans() + 50_000_000);
      Thread.sleep(100);
    }
  }

  private static long nanosByOtherMeans() throws Exception {
    long ticks = spareTicks(Files.readAllLines(Path.of("/proc/stat")).getFirst());
    return ticks * 10_000_000
        + ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  private static long spareTicks(String line) {
    return CpuTimes.spareTicks(line.getBytes(US_ASCII), line.length());
  }
}
