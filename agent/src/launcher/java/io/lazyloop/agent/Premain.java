package io.lazyloop.agent;

import java.lang.instrument.Instrumentation;
import java.util.Map;

/**
 * The agent's entry point. Compiled for Java 8, so that an older JVM gets an answer it can read.
 */
public final class Premain {
  /** Written by the thread that starts the JVM, which runs every agent in turn. */
  private static boolean started;

  private Premain() {}

  /** Called by the JVM for each {@code -javaagent} that names this jar. The first one counts. */
  public static void premain(String arguments, Instrumentation instrumentation) {
    if (started) {
      return;
    }
    started = true;
    Options given = new Options(arguments, System.getProperties(), System.getenv());
    if (given.isSwitchedOff()) {
      return;
    }
    for (String warning : given.warnings()) {
      System.err.println("lazyloop: " + warning);
    }
    Map<String, String> options;
    try {
      options = given.resolve();
    } catch (IllegalArgumentException badOption) {
      refuse(badOption.getMessage(), instrumentation);
      return;
    }
    try {
      Map<?, ?> running = start(options, instrumentation);
      Handle.publish(running);
      if (Boolean.parseBoolean(options.get(Option.LOG_START.key))) {
        System.err.println("lazyloop: " + describe(given, running));
      }
    } catch (IllegalArgumentException impossibleOption) {
      refuse(reason(impossibleOption), instrumentation);
    } catch (Throwable unserved) {
      if (Boolean.parseBoolean(options.get("strict"))) {
        refuse(reason(unserved) + "; not starting, because strict=true", instrumentation);
      }
      System.err.println("lazyloop: " + reason(unserved) + "; the JVM runs as stock");
    }
  }

  private static Map<?, ?> start(Map<String, String> options, Instrumentation instrumentation)
      throws Exception {
    String refusal = ServedReleases.refusal(options);
    if (refusal == null && ServedReleases.isRunningNewer()) {
      // The JVM links a call when it first runs, which the self-test cannot bring about for all.
      refusal = io.lazyloop.agent.tool.MemberSurvey.refusal();
    }
    if (refusal != null) {
      throw new UnsupportedOperationException(refusal);
    }
    return EngineModule.start(options, instrumentation);
  }

  /** The version and the options in force, with what {@code auto} chose for backend and loops. */
  private static String describe(Options given, Map<?, ?> running) {
    StringBuilder line = new StringBuilder("version ");
    line.append(Premain.class.getPackage().getImplementationVersion());
    // Not imported: the release's Javadoc sees only the launcher's sources.
    line.append(io.lazyloop.agent.tool.Check.RUNS_WITH);
    for (Option option : Option.values()) {
      if (option != Option.ENABLED && option != Option.LOG_START) {
        Object chosen = running.get(option.key);
        line.append(' ').append(option.key).append('=');
        line.append(chosen != null ? chosen : given.asWritten(option));
      }
    }
    return Options.oneLine(line.toString());
  }

  private static String reason(Throwable failure) {
    if (failure instanceof ExceptionInInitializerError && failure.getCause() != null) {
      return reason(failure.getCause());
    }
    boolean worded =
        failure instanceof UnsupportedOperationException
            || failure instanceof IllegalArgumentException;
    return Options.oneLine(worded ? String.valueOf(failure.getMessage()) : failure.toString());
  }

  /** Throwing from {@code premain} would abort the JVM with a crash report. */
  private static void refuse(String message, Instrumentation instrumentation) {
    System.err.println("lazyloop: " + message);
    if (ServedReleases.isRunningOlder()) {
      System.exit(1);
    }
    io.lazyloop.agent.jdk.ExitFromPremain.exit(1, instrumentation);
  }
}
