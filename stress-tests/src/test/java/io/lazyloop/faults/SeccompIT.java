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

/** The choice of backend in a JVM whose kernel really refuses system calls. */
@EnabledOnOs(OS.LINUX)
@Timeout(180)
class SeccompIT {
  private static final String EPERM = "1";
  private static final String ENOSYS = "38";

  /** Set-up, enter and register: what Docker's default profile refuses. */
  private static final String IO_URING = "425,426,427";

  @TempDir private Path folder;

  @Test
  void autoFallsSilentlyToEpoll() throws Exception {
    assertThat(probe(EPERM, IO_URING, "backend=auto").succeeded()).isEqualTo("epoll");
  }

  @Test
  void autoFallsToEpollIfARingOpensButCannotBeEntered() throws Exception {
    assertThat(probe(EPERM, "426", "backend=auto").succeeded()).isEqualTo("epoll");
  }

  @Test
  void epollServesAKernelWithoutNanosecondTimeouts() throws Exception {
    String epollPwait2 = "441";
    assertThat(probe(ENOSYS, IO_URING + "," + epollPwait2, "backend=auto").succeeded())
        .isEqualTo("epoll");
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

  private Outcome probe(String errno, String calls, String option) throws Exception {
    List<String> flags = List.of(FaultJvm.agent(option), "-XX:TieredStopAtLevel=1");
    List<String> filter = FaultJvm.of(List.of(), Seccomp.class, List.of(errno, calls)).command();
    return FaultJvm.of(flags, BackendProbe.class, List.of(folder.toString()))
        .under(filter.toArray(String[]::new))
        .run();
  }
}
