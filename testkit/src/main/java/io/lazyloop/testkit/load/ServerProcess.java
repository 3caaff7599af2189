package io.lazyloop.testkit.load;

import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Machine;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** A server in a process of its own, which obeys the commands of {@link ServerControl}. */
public final class ServerProcess implements Closeable {
  private static final Duration IDLE_PROBE = Duration.ofMillis(10);
  private static final int MAX_IDLE_PROBES = 300;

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
        if (measureOnce(generator, turn).isWarm() && count > 1) {
          break;
        }
      }
    }
    awaitIdle();
  }

  /** Runs the generator, and once more if the server compiled much. */
  public Measurement measure(LoadGenerator generator, Duration length) throws IOException {
    Measurement first = measureOnce(generator, length);
    return first.isWarm() ? first : measureOnce(generator, length);
  }

  private Measurement measureOnce(LoadGenerator generator, Duration length) throws IOException {
    awaitIdle();
    long compilerBefore = askNumber("compiler");
    long cpuBefore = cpuNanos();
    Tally tally = generator.run(length);
    long cpuNanos = cpuNanos() - cpuBefore;
    // A compilation is counted only once it ends.
    awaitIdle();
    return new Measurement(tally, cpuNanos, askNumber("compiler") - compilerBefore);
  }

  /** Waits up to 3 s for compiling and closing to end, so that no run pays for an earlier one. */
  public void awaitIdle() throws IOException {
    for (int probe = 0; probe < MAX_IDLE_PROBES; probe++) {
      long before = cpuNanos();
      LockSupport.parkNanos(IDLE_PROBE.toNanos());
      if (cpuNanos() - before < IDLE_PROBE.toNanos() / 5) {
        return;
      }
    }
  }

  /**
   * Reads the server's clock from outside where the system has a way, since a server that calls
   * native code has its files read differently by the agent.
   */
  private long cpuNanos() throws IOException {
    return Machine.LINUX ? CpuClock.processNanos(child.handle()) : askNumber("cpu");
  }

  private long askNumber(String question) throws IOException {
    return Long.parseLong(child.ask(question));
  }

  @Override
  public void close() {
    child.close();
  }
}
