package io.lazyloop.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.Outcome;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The choice of backend, and of priorities, in a JVM whose kernel really refuses system calls. */
@EnabledOnOs(OS.LINUX)
@Timeout(180)
class SeccompIT {
  private static final String EPERM = "1";
  private static final String KILL = "kill";
  private static final int KILLED_BY_SIGSYS = 128 + 31;

  /** Set-up, enter and register: what Docker's default profile refuses. */
  private static final String IO_URING = "425,426,427";

  /** Those, and {@code epoll_pwait2}. */
  private static final String OPTIONAL_CALLS = IO_URING + ",441";

  private static final boolean ARM = System.getProperty("os.arch").equals("aarch64");
  private static final String SETPRIORITY = ARM ? "140" : "141";
  private static final String WAIT4 = ARM ? "260" : "61";

  @TempDir private Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"backend=auto", "backend=epoll"})
  void epollSilentlyServesAFilterThatKills(String option) throws Exception {
    assertThat(probe(KILL, OPTIONAL_CALLS, option).succeeded()).isEqualTo("epoll");
  }

  @Test
  void aNamedIoUringIsTriedEvenIfTheFilterKills() throws Exception {
    assertThat(probe(KILL, OPTIONAL_CALLS, "backend=io_uring").status())
        .isEqualTo(KILLED_BY_SIGSYS);
  }

  @Test
  void aRingThatOpensButCannotBeEnteredIsRefused() throws Exception {
    Outcome child = probe(EPERM, "426", "backend=io_uring");
    assertThat(child.status()).as(child.output()).isEqualTo(1);
    assertThat(child.output()).contains("backend=io_uring cannot load");
  }

  @Test
  void theProbeTellsEpollFromTheJdksPoller() throws Exception {
    assertThat(probe(EPERM, IO_URING, "backend=jdk").succeeded()).isEqualTo("jdk");
  }

  @Test
  void namingIoUringIsAnErrorThatSaysWhy() throws Exception {
    Outcome child = probe(EPERM, IO_URING, "backend=io_uring");
    assertThat(child.status()).as(child.output()).isNotZero();
    assertThat(child.output()).contains("io_uring_setup", "Operation not permitted");
  }

  @Test
  void computationsAreLoweredUnderAFilterLikeDockers() throws Exception {
    assertThat(run(EPERM, IO_URING, "loops=1", PriorityProbe.class).succeeded())
        .isEqualTo("lowered, 0 children");
  }

  @Test
  void aFilterThatRefusesPrioritiesIsSurvivedSilently() throws Exception {
    assertThat(run(EPERM, SETPRIORITY, "loops=1", PriorityProbe.class).succeeded())
        .isEqualTo("usual, 0 children");
  }

  @Test
  void aFilterThatKillsForPrioritiesAndWaitsIsSurvived() throws Exception {
    assertThat(run(KILL, SETPRIORITY + "," + WAIT4, "loops=1", PriorityProbe.class).succeeded())
        .isEqualTo("usual, 1 children");
  }

  private Outcome probe(String action, String calls, String option) throws Exception {
    return run(action, calls, option, BackendProbe.class);
  }

  private Outcome run(String action, String calls, String option, Class<?> main) throws Exception {
    List<String> flags =
        List.of(FaultJvm.agent(option + ",stall-report=off"), "-XX:TieredStopAtLevel=1");
    List<String> filter = FaultJvm.of(List.of(), Seccomp.class, List.of(action, calls)).command();
    return FaultJvm.of(flags, main, List.of(folder.toString()))
        .under(filter.toArray(String[]::new))
        .run();
  }
}
