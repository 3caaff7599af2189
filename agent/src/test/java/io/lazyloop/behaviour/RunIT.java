package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Each run tests what its name says. */
@Behaviour
class RunIT {
  @Test
  void threadsRunOnTheExpectedScheduler() {
    assertThat(Thread.currentThread().isVirtual()).isEqualTo(!Run.ON_PLATFORM_THREADS);
    if (Run.ON_PLATFORM_THREADS) {
      assertThat(isOnVirtualThread()).isEqualTo(Run.underAgent());
    } else {
      assertThat(Thread.currentThread().toString())
          .contains(Run.underAgent() ? "@lazyloop" : "@ForkJoinPool");
    }
    if (!Run.NAME.isEmpty()) {
      assertThat(Run.underAgent()).isEqualTo(!Run.NAME.matches("stock|platform"));
    }
  }

  @Test
  void theTestsOwnPlatformThreadsAreNeverConverted() throws Exception {
    assertThat(Task.platform(RunIT::isOnVirtualThread).get()).isFalse();
  }

  private static boolean isOnVirtualThread() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(f -> f.getClassName().equals("java.lang.VirtualThread")));
  }
}
