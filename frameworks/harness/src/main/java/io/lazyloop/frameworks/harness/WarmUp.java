package io.lazyloop.frameworks.harness;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Loads servers until their JIT compilers are quiet.
 *
 * <p>Compiling is what takes the time, and a server that runs flat out leaves its compilers little
 * CPU. So all servers warm up at once, and mostly under a paced load. Short runs of both loads take
 * turns, so that the code of each is compiled, and that which opens and closes connections too.
 */
final class WarmUp {
  private static final double QUIET_SHARE = 0.03;
  private static final int QUIET_CYCLES = 2;

  private WarmUp() {}

  /** Warms up the peers, given by name, and says on standard error how long each took. */
  static void run(Map<String, Target> peers, Duration limit)
      throws IOException, InterruptedException {
    List<Callable<String>> all =
        peers.entrySet().stream()
            .<Callable<String>>map(peer -> () -> peer.getKey() + warm(peer.getValue(), limit))
            .toList();
    try (var threads = Executors.newCachedThreadPool()) {
      for (Future<String> report : threads.invokeAll(all)) {
        System.err.println(report.get());
      }
    } catch (ExecutionException failure) {
      throw new IOException("the warm-up failed: " + failure.getCause(), failure);
    }
  }

  private static String warm(Target target, Duration limit) throws IOException {
    long start = System.nanoTime();
    int quietCycles = 0;
    while (quietCycles < QUIET_CYCLES && System.nanoTime() - start < limit.toNanos()) {
      Turn cycle =
          Turn.take(
              target.server(),
              () -> {
                // The peers share the cores, so each has about twice this capacity alone.
                double capacity = 2 * target.flatOut(1).answers().perSecond();
                return target.paced(Target.lightRate(capacity), 2).answers();
              });
      quietCycles = cycle.compilerShare() < QUIET_SHARE ? quietCycles + 1 : 0;
    }
    return ": the compilers are %s after %d s"
        .formatted(
            quietCycles < QUIET_CYCLES ? "not yet quiet" : "quiet",
            Duration.ofNanos(System.nanoTime() - start).toSeconds());
  }
}
