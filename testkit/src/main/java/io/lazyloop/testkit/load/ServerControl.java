package io.lazyloop.testkit.load;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;

/**
 * The server's end of a {@link ServerProcess}. It prints the port, answers each line of standard
 * input with one line, and ends the process when the input ends, so no server outlives its parent.
 *
 * <table>
 *   <caption>Commands</caption>
 *   <tr><td>{@code cpu}<td>nanoseconds of CPU used so far
 *   <tr><td>{@code compiler}<td>milliseconds spent compiling so far
 *   <tr><td>{@code memory}<td>bytes of live heap and direct buffers
 *   <tr><td>{@code thread}<td>how a new thread of the server describes itself
 * </table>
 */
public final class ServerControl {
  private ServerControl() {}

  /** Never returns. The factory makes the kind of thread that serves requests. */
  public static void obey(int port, ThreadFactory threads) {
    IO.println(port);
    for (String line = IO.readln(); line != null; line = IO.readln()) {
      IO.println(
          switch (line) {
            case "cpu" -> CpuClock.processNanos();
            case "compiler" -> ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
            case "memory" -> liveBytes();
            case "thread" ->
                CompletableFuture.supplyAsync(
                        () -> Thread.currentThread().toString(),
                        task -> threads.newThread(task).start())
                    .join();
            default -> "unknown command: " + line;
          });
    }
    System.exit(0);
  }

  /** Collects garbage, and returns the bytes of heap and direct buffers that are still in use. */
  public static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
        + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
  }
}
