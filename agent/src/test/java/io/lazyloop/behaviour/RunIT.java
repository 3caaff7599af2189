package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildProcess;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Each run tests what its name says. */
@Behaviour
class RunIT {
  @Test
  void virtualThreadsRunOnTheExpectedScheduler() {
    assertThat(Thread.currentThread().isVirtual()).isTrue();
    assertThat(Thread.currentThread().toString())
        .contains(Run.underAgent() ? "@lazyloop" : "@ForkJoinPool");
    if (!Run.NAME.isEmpty()) {
      assertThat(Run.underAgent()).isEqualTo(!Run.NAME.equals("stock"));
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  @EnabledIfSystemProperty(named = "behaviour.run", matches = "stock|epoll|io_uring|jdk")
  void onlyTheIoUringRunHasRings() throws Exception {
    Crowd.beside(Loopback::checkServed);
    String descriptors =
        ChildProcess.of("ls", "-l", "/proc/" + ProcessHandle.current().pid() + "/fd")
            .run()
            .output();
    assertThat(descriptors.contains("[io_uring]")).isEqualTo(Run.NAME.equals("io_uring"));
  }
}
