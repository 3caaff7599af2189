package io.lazyloop.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Outcome;
import io.lazyloop.testkit.Prerequisites;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Short storms in child JVMs under the packaged agent. {@code -Dfaults.seed} picks other ones. */
@EnabledOnOs(OS.LINUX)
@Timeout(180)
class FaultsIT {
  private static final String SEED = System.getProperty("faults.seed", "1");
  private static final String SECONDS_EACH = System.getProperty("faults.seconds", "1");
  private static final String AGENT = FaultJvm.agent("strict=true");
  private static final String STRESS = "-Dlazyloop.internal.stress=true";

  @TempDir private Path folder;

  @ParameterizedTest
  @EnumSource(value = Fault.class, names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void oneFault(Fault fault) throws Exception {
    passes(storm(List.of(AGENT, "-XX:TieredStopAtLevel=1"), fault));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-XX:+UseG1GC -Dlazyloop.backend=epoll",
        "-XX:+UseZGC",
        "-XX:+UseSerialGC -Dlazyloop.backend=jdk",
        STRESS + " -Dlazyloop.loops=1",
        STRESS + " -Dlazyloop.loops=8",
        "-Dlazyloop.threads=all",
        "-Dlazyloop.loops=64"
      })
  void everyFaultInTurn(String flags) throws Exception {
    passes(
        storm(
            Stream.concat(Stream.of(AGENT), Stream.of(flags.split(" "))).toList(), Fault.values()));
  }

  @Test
  void oneCpu() throws Exception {
    Path taskset = Path.of("/usr/bin/taskset");
    Prerequisites.require(Files.isExecutable(taskset), "taskset is missing");
    String cpu =
        Files.readString(Path.of("/proc/self/status"))
            .replaceFirst("(?s).*Cpus_allowed_list:\\s*(\\d+).*", "$1");
    passes(storm(List.of(AGENT), Fault.values()).under(taskset.toString(), "-c", cpu));
  }

  /** Without the shortages: the recorder ends the JVM if it cannot write. */
  @Test
  void flightRecorderRunning() throws Exception {
    Path recording = folder.resolve("storm.jfr");
    passes(
        storm(
            List.of(AGENT, "-XX:StartFlightRecording=settings=profile,filename=" + recording),
            Fault.SIGNALS,
            Fault.LONG_COLLECTIONS,
            Fault.STACK_TRACES));
    assertThat(recording).isNotEmptyFile();
  }

  /** Not on the JDK's poller, whose threads die of a full heap. */
  @ParameterizedTest
  @ValueSource(strings = {"backend=auto", "backend=epoll"})
  void fullHeap(String backend) throws Exception {
    passes(
        FaultJvm.of(
            List.of(AGENT + "," + backend, "-Xmx48m", "-XX:+UseSerialGC"),
            FullHeap.class,
            List.of(folder.toString())));
  }

  @Test
  void nothingIsLeftAfterAShortSoak() throws Exception {
    passes(
        FaultJvm.of(
            List.of(AGENT, "-XX:TieredStopAtLevel=1"),
            Soak.class,
            List.of(folder.toString(), SEED, "4")));
  }

  private ChildProcess.Builder storm(List<String> flags, Fault... faults) {
    return FaultJvm.of(
        flags,
        Storm.class,
        Stream.concat(
                Stream.of(folder.toString(), SEED, SECONDS_EACH),
                Stream.of(faults).map(Fault::name))
            .toList());
  }

  private static void passes(ChildProcess.Builder jvm) throws Exception {
    Outcome child = jvm.run();
    assertThat(child.status())
        .as("%s%n%s", String.join(" ", jvm.command()), child.output())
        .isZero();
    assertThat(child.output()).contains("bytes checked");
  }
}
