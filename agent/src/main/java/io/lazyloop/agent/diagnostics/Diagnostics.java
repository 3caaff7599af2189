package io.lazyloop.agent.diagnostics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lazyloop.agent.jdk.JavaBase;
import io.lazyloop.internal.io.Backend;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.relief.Incidents;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * The handlers of the hooks in the JDK's own tools. This is all of the package that start-up loads,
 * and it names no type outside {@code java.base}: the application must be the first to touch
 * logging, JMX and JFR, and a linked runtime may lack them.
 */
public final class Diagnostics implements StallReporter.Duty {
  /** Written by {@link SocketTally}. It stands here so that no request has to load that class. */
  static volatile boolean tallying;

  private final String report;
  private final long stallNanos;

  // Only the stall reporter uses these.
  private @Nullable StallSampler sampler;
  private @Nullable IncidentLog incidentLog;

  private Diagnostics(String report, long stallNanos) {
    this.report = report;
    this.stallNanos = stallNanos;
  }

  /**
   * Starts to watch for stalls, and catches up with what an earlier agent has started.
   *
   * @param report the value of the option {@code stall-report}
   * @param hooked the hooked classes that are loaded
   */
  public static void start(String report, long stallNanos, List<Class<?>> hooked)
      throws NoSuchFieldException {
    Incidents incidents = Io.relief().incidents;
    incidents.listen(
        new StallReporter(
            Io.machine().threadGroup(), new Diagnostics(report, stallNanos), incidents));
    Object server = JavaBase.beanServer(hooked);
    if (server != null) {
      serverCreated(server);
    }
    if (JavaBase.hasFlightRecorder(hooked)) {
      recorderCreated();
    }
  }

  @Override
  public long look() {
    if (sampler == null || incidentLog == null) {
      incidentLog = new IncidentLog();
      sampler = new StallSampler(new StallLog(report), stallNanos);
    }
    incidentLog.look();
    return sampler.look();
  }

  public static void serverCreated(Object server) {
    RuntimeBean.registerOnce(server);
  }

  public static void recorderCreated() {
    FlightEvents.registerOnce();
  }

  /** What {@code top} reads, through the attach mechanism's socket file. */
  public static Properties agentProperties(Properties stock) {
    return Readings.forTop(stock);
  }

  public static byte[] describeScheduler() {
    return JcmdText.scheduler().getBytes(UTF_8);
  }

  public static byte @Nullable [] describePollers() {
    return Io.backend() == Backend.JDK ? null : JcmdText.pollers().getBytes(UTF_8);
  }

  public static int parallelism() {
    return Io.scheduler().cores.parallelism();
  }

  /**
   * Sets how many tasks of a batch run at once, and leaves an illegal size to the JDK's own check.
   */
  public static boolean setParallelism(int size) {
    if (size <= 0 || size > Short.MAX_VALUE) {
      return false;
    }
    Io.scheduler().cores.setParallelism(size);
    return true;
  }

  public static int poolSize() {
    return Readings.carriers().threads();
  }

  public static int mounted() {
    return Readings.carriers().mounted();
  }

  public static long queued() {
    return Readings.queued();
  }

  /** A read or a write on a socket, by any thread. */
  public static void socketOperation() {
    if (tallying) {
      SocketTally.count();
    }
  }
}
