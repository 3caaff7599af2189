package io.lazyloop.testkit.load;

import io.lazyloop.testkit.ChildProcess;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** A server in a process of its own, which obeys the commands of {@link ServerControl}. */
public final class ServerProcess implements Closeable {
  private static final Duration IDLE_PROBE = Duration.ofMillis(10);
  private static final int MAX_IDLE_PROBES = 300;

  /** Hogs outlast a run by this much at most, so that a starved server answers in the end. */
  private static final Duration HOG_OVERTIME = Duration.ofSeconds(1);

  /** One run of a load, the server's CPU time, and the compiling that the run set off. */
  public record Measurement(Tally tally, long cpuNanos, long compilerMillis) {
    /** Whether compiling took under a twentieth of the CPU time. */
    boolean isWarm() {
      return compilerMillis * 1_000_000 < cpuNanos / 20;
    }

    public double cpuMicrosPerRequest() {
      return cpuNanos / 1e3 / (tally.served() + tally.refused());
    }
  }

  private final ChildProcess child;
  private final int port;

  /** Returns once the server listens. */
  public ServerProcess(ChildProcess.Builder server) throws IOException {
    child = server.start();
    try {
      port = Integer.parseInt(child.readLine());
    } catch (IOException | NumberFormatException e) {
      child.close();
      throw e;
    }
  }

  public long pid() {
    return child.pid();
  }

  public int port() {
    return port;
  }

  /** Such as {@code VirtualThread[#42]/runnable@lazyloop-carrier-1}. */
  public String describeThread() throws IOException {
    return child.ask("thread");
  }

  public long liveBytes() throws IOException {
    return askNumber("memory");
  }

  /** Until the compiler rests. Turns reconnect, since the first close discards compiled code. */
  public void warmUp(int entryPort, Load load, Duration turn, int maxTurns) throws IOException {
    for (int count = 1; count <= maxTurns; count++) {
      try (var generator = LoadGenerator.connect(entryPort, load)) {
        if (measureOnce(generator, turn, 0).isWarm() && count > 1) {
          break;
        }
      }
    }
    awaitIdle();
  }

  /** Runs the generator beside some hogs, whose CPU time is not counted. */
  public Measurement measure(LoadGenerator generator, Duration length, int hogs)
      throws IOException {
    Measurement first = measureOnce(generator, length, hogs);
    // A new load takes new paths. Beside hogs, compiling is timed with its waits for a CPU.
    return first.isWarm() || hogs > 0 ? first : measureOnce(generator, length, hogs);
  }

  private Measurement measureOnce(LoadGenerator generator, Duration length, int hogs)
      throws IOException {
    awaitIdle();
    long compilerBefore = askNumber("compiler");
    long cpuBefore = askNumber("cpu");
    child.ask("hogs " + hogs + " " + length.plus(HOG_OVERTIME).toMillis());
    Tally tally = generator.run(length);
    child.ask("hogs 0 0");
    long cpuNanos = askNumber("cpu") - cpuBefore;
    // A compilation is counted only once it ends.
    awaitIdle();
    return new Measurement(tally, cpuNanos, askNumber("compiler") - compilerBefore);
  }

  /** Waits up to 3 s for compiling and closing to end, so that no run pays for an earlier one. */
  public void awaitIdle() throws IOException {
    for (int probe = 0; probe < MAX_IDLE_PROBES; probe++) {
      long before = askNumber("cpu");
      LockSupport.parkNanos(IDLE_PROBE.toNanos());
      if (askNumber("cpu") - before < IDLE_PROBE.toNanos() / 5) {
        return;
      }
    }
  }

  private long askNumber(String question) throws IOException {
    return Long.parseLong(child.ask(question));
  }

  @Override
  public void close() {
    child.close();
  }
}
