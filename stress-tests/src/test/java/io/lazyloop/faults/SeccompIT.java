package io.lazyloop.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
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
    assertThat(probe(EPERM, IO_URING, "backend=auto")).isEqualTo(new Child(0, "epoll"));
  }

  @Test
  void autoFallsToEpollIfARingOpensButCannotBeEntered() throws Exception {
    assertThat(probe(EPERM, "426", "backend=auto")).isEqualTo(new Child(0, "epoll"));
  }

  @Test
  void epollServesAKernelWithoutNanosecondTimeouts() throws Exception {
    String epollPwait2 = "441";
    assertThat(probe(ENOSYS, IO_URING + "," + epollPwait2, "backend=auto"))
        .isEqualTo(new Child(0, "epoll"));
  }

  @Test
  void theProbeTellsEpollFromTheJdksPoller() throws Exception {
    assertThat(probe(EPERM, IO_URING, "backend=jdk")).isEqualTo(new Child(0, "jdk"));
  }

  @Test
  void namingIoUringIsAnErrorThatSaysWhy() throws Exception {
    Child child = probe(EPERM, IO_URING, "backend=io_uring");
    assertThat(child.status()).as(child.output()).isNotZero();
    assertThat(child.output()).contains("io_uring_setup", "Operation not permitted");
  }

  private Child probe(String errno, String calls, String option) throws Exception {
    String agent = "-javaagent:" + System.getProperty("faults.agent") + "=" + option;
    List<String> filtered =
        Child.java(
            List.of(agent, "-XX:TieredStopAtLevel=1"),
            BackendProbe.class,
            List.of(folder.toString()));
    return Child.run(
        Child.java(
            List.of(),
            Seccomp.class,
            Stream.concat(Stream.of(errno, calls), filtered.stream()).toList()));
  }
}
