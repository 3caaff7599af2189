package io.lazyloop.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LoopLoadTest {
  private static final long SHORT_NANOS = 2_000;
  private static final long RELIEVED_NANOS = 30_000_000;

  private final LoopLoad load = new LoopLoad();

  private void run(int slices, long nanos) {
    for (int i = 0; i < slices; i++) {
      load.sliceEnded(nanos, false);
    }
  }

  @Test
  void pausesAmongShortSlicesAreNoRun() {
    for (int pause = 0; pause < 10; pause++) {
      run(1, RELIEVED_NANOS);
      assertThat(load.longRunNanos()).isZero();
      assertThat(load.hasShortSlices()).isFalse();
      run(100, SHORT_NANOS);
      assertThat(load.hasShortSlices()).isTrue();
    }
  }

  @Test
  void slicesAreTinyDespiteTheOneThatStartsThemButNotDespiteSeveral() {
    assertThat(load.hasTinySlices()).isFalse();
    run(100, 300);
    run(1, 150_000);
    assertThat(load.hasTinySlices()).isTrue();
    run(3, 150_000);
    assertThat(load.hasTinySlices()).isFalse();
  }

  @Test
  void aRunOfHogsIsJudgedByTheirWholeLength() {
    run(4, RELIEVED_NANOS);
    assertThat(load.longRunNanos()).isEqualTo(RELIEVED_NANOS);
  }

  @Test
  void onePauseDoesNotLengthenARun() {
    run(10, 500_000);
    run(1, RELIEVED_NANOS);
    assertThat(load.longRunNanos()).isEqualTo(500_000);
  }
}
