package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Reads that io_uring makes take no platform thread each. The bounds leave room for the few spare
 * carriers that a loaded machine brings about.
 */
@Behaviour
@AgentOnly
@EnabledIfSystemProperty(named = "behaviour.run", matches = "io_uring")
class ThreadEconomyIT {
  private static final int FEW = 12 + Run.LOOPS;

  @AutoClose private final DiskFolder folder = new DiskFolder();

  @Test
  void aThousandDirectReadsStartFewThreads() throws Exception {
    Path file = folder.cold(new byte[1 << 20]);
    SpecialFileIT.openDirect(file).close();
    // A new JVM has no idle threads from earlier tests to use. On a slow machine, loading its
    // classes can stall long enough to be logged beside the count.
    List<String> flags = List.of("-Dlazyloop.stall-report=off");
    String started = Run.inChildJvm(flags, Workload.class, file.toString()).succeeded();
    assertThat(Integer.parseInt(started)).isLessThan(FEW);
  }

  static final class Workload {
    public static void main(String[] arguments) throws Exception {
      System.out.print(readDirectly(Path.of(arguments[0])));
    }

    private static long readDirectly(Path file) throws Exception {
      try (FileChannel channel = SpecialFileIT.openDirect(file)) {
        Task.NumberedBody read =
            number ->
                assertThat(channel.read(SpecialFileIT.aligned(4096), number % 256 * 4096L))
                    .isEqualTo(4096);
        Task.inParallel(10, read);
        long before = started();
        Task.inParallel(1000, read);
        return started() - before;
      }
    }

    private static long started() {
      return ManagementFactory.getThreadMXBean().getTotalStartedThreadCount();
    }
  }
}
