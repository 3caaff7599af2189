package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lazyloop.testkit.Prerequisites;
import java.io.IOException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What the agent's I/O costs in system calls and in threads: counts, never times. */
@EnabledOnOs(OS.LINUX)
class CostIT {
  /** A long threshold, or a slow machine would bring relief, with threads and calls of its own. */
  private static final String NO_RELIEF = "strict=true,loops=1,stall=10s";

  @Test
  void aRequestCostsAReceiveASendAndAtMostAPoll(@TempDir Path folder) throws Exception {
    Path trace = folder.resolve("trace");
    Prerequisites.requireStrace();
    assertThat(
            Launch.withAgent(NO_RELIEF)
                .under("strace", "-f", "-qq", "-o", trace.toString())
                .probe("requests")
                .quietly())
        .isEqualTo(Integer.toString(Probes.REQUESTS));

    // Each line is a thread's number and a call. The client is the thread that sets the marks.
    List<String> lines =
        Files.readAllLines(trace).stream()
            .dropWhile(line -> !line.contains("begin-of-requests"))
            .takeWhile(line -> !line.contains("end-of-requests"))
            .filter(line -> line.matches("\\d+ +\\w+\\(.*"))
            .toList();
    Map<String, List<String>> callsByThread =
        lines.stream()
            .map(line -> line.split("[ (]+", 3))
            .collect(
                Collectors.groupingBy(
                    words -> words[0], Collectors.mapping(words -> words[1], Collectors.toList())));
    callsByThread.remove(lines.getFirst().split(" ", 2)[0]);
    Map<String, Long> carrier =
        callsByThread.values().stream()
            .max(Comparator.comparingInt(List::size))
            .orElseThrow()
            .stream()
            .collect(
                Collectors.groupingBy(
                    call -> call.replaceAll("epoll_pwait2?", "poll"), Collectors.counting()));

    long requests = Probes.REQUESTS;
    long slack = requests / 20;
    // One read in sixteen is a try, and finds nothing.
    assertThat(carrier.remove("recvfrom")).isBetween(requests - 1, requests + 2 * slack);
    assertThat(carrier.remove("sendto")).isBetween(requests - 1, requests + 1);
    assertThat(carrier.remove("poll")).isLessThan(requests + slack);
    // The JVM's own: its locks and, on some machines, its clock.
    carrier.keySet().removeAll(List.of("futex", "clock_gettime", "sched_yield"));
    assertThat(carrier.values().stream().mapToLong(Long::longValue).sum())
        .as("%s", carrier)
        .isLessThan(slack);
  }

  @Test
  void aReaderWhoseRepliesAreAlreadyThereLearnsToKeepItsCarrier() throws Exception {
    String unmounts = Launch.withAgent(NO_RELIEF).probe("unmountsForPromptReplies").quietly();
    assertThat(Integer.parseInt(unmounts)).isLessThan(Probes.REQUESTS / 10);
  }

  @Test
  void aSelectorsWakeUpsAndPausedInterestsCostNoCall(@TempDir Path folder) throws Exception {
    Path trace = folder.resolve("trace");
    Prerequisites.requireStrace();
    Launch.withAgent(NO_RELIEF)
        .under("strace", "-f", "-qq", "-e", "trace=epoll_ctl,write", "-o", trace.toString())
        .run(Selecting.class.getName())
        .quietly();
    assertThat(Files.readAllLines(trace)).hasSizeBetween(1, Selecting.ROUNDS / 2);
  }

  /** On stock, each round makes three of the traced calls. */
  static final class Selecting {
    static final int ROUNDS = 500;

    public static void main(String[] arguments) throws Exception {
      FutureTask<?> rounds = new FutureTask<>(Selecting::select);
      Thread.startVirtualThread(rounds);
      rounds.get();
    }

    private static int select() throws IOException {
      try (Selector selector = Selector.open()) {
        SelectionKey key = Pipe.open().source().configureBlocking(false).register(selector, 0);
        for (int round = 0; round < ROUNDS; round++) {
          key.interestOps(SelectionKey.OP_READ);
          selector.selectNow();
          key.interestOps(0);
          Thread.startVirtualThread(selector::wakeup);
          selector.select();
        }
        return ROUNDS;
      }
    }
  }

  @Test
  void aThousandDirectReadsNeedHardlyMoreThreadsThanTen() throws Exception {
    Launch.Ended ended = Launch.withAgent(NO_RELIEF + ",backend=io_uring").probe("directReads");
    Prerequisites.require(!ended.err().contains("backend=io_uring cannot load"), ended.err());
    assumeTrue(!ended.quietly().equals("unsupported"), "this file system has no direct I/O");
    String[] threads = ended.quietly().split(" ", 2);
    // A thread that was preempted may be refused its share of the wait budget, and read in place.
    // That starts a spare and the stall reporter.
    assertThat(Integer.parseInt(threads[1])).isLessThanOrEqualTo(Integer.parseInt(threads[0]) + 4);
  }
}
