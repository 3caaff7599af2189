package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Calls that the agent can park take no platform thread each. The bounds leave room for the few
 * spare carriers that a loaded machine brings about.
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
    assertThat(threadsStartedBy("reads", file.toString())).isLessThan(FEW);
  }

  @Test
  void readersOfProcessPipesStartFewThreads() throws Exception {
    assertThat(threadsStartedBy("pipes")).isLessThan(FEW);
  }

  /** In a new JVM, which has no idle threads from earlier tests to use. */
  private static int threadsStartedBy(String... arguments) throws Exception {
    // On a slow machine, loading classes can stall long enough to be logged beside the count.
    List<String> flags = List.of("-Dlazyloop.stall-report=off");
    return Integer.parseInt(Run.inChildJvm(flags, Workload.class, arguments).succeeded());
  }

  static final class Workload {
    public static void main(String[] arguments) throws Exception {
      System.out.print(
          arguments[0].equals("reads") ? readDirectly(Path.of(arguments[1])) : readPipes());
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

    private static long readPipes() throws Exception {
      List<Process> cats = new ArrayList<>();
      for (int i = 0; i < 4 * FEW; i++) {
        cats.add(new ProcessBuilder("cat").start());
      }
      long before = started();
      CountDownLatch reading = new CountDownLatch(cats.size());
      List<Task<Void>> readers =
          Task.many(
              cats.size(),
              number -> {
                reading.countDown();
                assertThat(cats.get(number).getInputStream().read()).isEqualTo(-1);
              });
      // Had each kept its carrier, the last could start only after as many spares.
      reading.await();
      long whileBlocked = started();
      for (Process cat : cats) {
        cat.getOutputStream().close();
      }
      Task.joinAll(readers);
      return whileBlocked - before;
    }

    private static long started() {
      return ManagementFactory.getThreadMXBean().getTotalStartedThreadCount();
    }
  }
}
