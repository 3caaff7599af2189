package io.lazyloop.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Outcome;
import io.lazyloop.testkit.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What the agent needs in order to work in sandboxes, in snapshots and on other C libraries. */
@EnabledOnOs(OS.LINUX)
@Timeout(180)
class SandboxIT {
  @TempDir private Path folder;

  /** Such a kernel is gVisor before May 2023. Here the tracer takes each feature away. */
  @Test
  void aKernelWithoutRingsNanosecondTimeoutsOrHalfCloseEventsIsServed() throws Exception {
    String inOutAndEdgeTriggered = "05000080";
    Outcome child =
        traced(
            "halfClose",
            "--trace=io_uring_setup,epoll_pwait2,epoll_ctl",
            "--inject=io_uring_setup,epoll_pwait2:error=ENOSYS",
            "--inject=epoll_ctl:poke_enter=@arg4=" + inOutAndEdgeTriggered);
    assertThat(child.succeeded()).contains("backend=epoll", "read 1 then -1");
  }

  /** Bytes that were fetched earlier would be in every copy of a snapshot of the process. */
  @Test
  void aUuidTakesNoBytesThatWereFetchedBeforeAPause() throws Exception {
    List<String> uuids =
        traced("uuids", "--trace=getrandom,%file", "--strings-in-hex=non-ascii")
            .succeeded()
            .lines()
            .filter(line -> line.matches("[-0-9a-f]{36}"))
            .toList();
    String[] afterMark = Files.readString(folder.resolve("trace")).split(SandboxPrograms.MARK, -1);
    assertThat(uuids).hasSize(2 * SandboxPrograms.UUIDS).hasSize(afterMark.length - 1);
    for (int index = 0; index < uuids.size(); index++) {
      String lastSixBytes = uuids.get(index).substring(24);
      assertThat(afterMark[index + 1].replace("\\x", "")).contains(lastSixBytes + "\", 16, 0)");
    }
  }

  /** The JVM's allocator is the one that a preloaded library has replaced, on any C library. */
  @Test
  void nativeMemoryComesFromTheJvm() throws Exception {
    String summary =
        program(
                "halfClose",
                "-XX:NativeMemoryTracking=summary",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:+PrintNMTStatistics")
            .run()
            .succeeded();
    Matcher other = Pattern.compile("Other \\(reserved=(\\d+)").matcher(summary);
    assertThat(other.find()).as(summary).isTrue();
    int bufferOfOneCarrier = 128 * 1024;
    assertThat(Long.parseLong(other.group(1))).isGreaterThan(bufferOfOneCarrier);
  }

  /** Under a limit on processes, they would keep the JVM from starting threads of its own. */
  @Test
  void ifOneLoopGetsNoThreadTheOthersGiveTheirsBack() throws Exception {
    Prerequisites.requireStrace();
    List<String> flags = List.of(FaultJvm.agent("loops=64,backend=jdk"), "-XX:+UseSerialGC");
    String fortiethThreadFails = "--inject=clone,clone3:error=EPERM:when=40";
    Outcome child =
        FaultJvm.of(flags, SandboxPrograms.class, List.of("carriers"))
            .under("strace", "-f", "-o", "/dev/null", "--trace=clone,clone3", fortiethThreadFails)
            .run();
    assertThat(child.succeeded())
        .contains("no thread can be started for loop", "the JVM runs as stock")
        .contains("carriers: 0");
  }

  private Outcome traced(String name, String... options) throws IOException {
    Prerequisites.requireStrace();
    Stream<String> strace = Stream.of("strace", "-f", "-qq", "-o", folder + "/trace");
    return program(name)
        .under(Stream.concat(strace, Stream.of(options)).toArray(String[]::new))
        .run();
  }

  private static ChildProcess.Builder program(String name, String... flags) {
    Stream<String> agent =
        Stream.of(FaultJvm.agent("strict=true,loops=1,log-start=true"), "-XX:TieredStopAtLevel=1");
    return FaultJvm.of(
        Stream.concat(agent, Stream.of(flags)).toList(), SandboxPrograms.class, List.of(name));
  }
}
