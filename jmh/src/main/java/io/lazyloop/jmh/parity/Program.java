package io.lazyloop.jmh.parity;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/**
 * A program of the parity suite.
 *
 * @param name its group, a dot, and its own name
 * @param description what it does, and what it times
 * @param body runs it for about a second, and returns a time in milliseconds
 */
public record Program(String name, String description, Callable<Double> body) {
  /** The property that gives every JVM of a comparison the same work for a millisecond. */
  public static final String STEPS_PROPERTY = "parity.stepsPerMilli";

  /** The property that says for how many milliseconds a program runs before it is timed. */
  public static final String WARM_UP_PROPERTY = "parity.warmUpMillis";

  public static List<Program> all() {
    return Stream.of(
            SyncPrograms.ALL,
            TaskPrograms.ALL,
            TimerPrograms.ALL,
            FilePrograms.ALL,
            ProcessPrograms.ALL,
            SocketPrograms.ALL,
            ServerPrograms.ALL,
            EdgePrograms.ALL)
        .flatMap(List::stream)
        .toList();
  }

  /** Runs the named program, and prints its figure. */
  public static void main(String[] args) {
    try {
      List<String> names = all().stream().map(Program::name).toList();
      if (args.length != 1 || !names.contains(args[0])) {
        throw new IllegalArgumentException("name one program of " + names);
      }
      // A failed task would otherwise leave its partners waiting, or pass for a fast one.
      Thread.setDefaultUncaughtExceptionHandler((_, failure) -> fail(failure));
      IO.println(all().get(names.indexOf(args[0])).body().call());
      System.exit(0);
    } catch (Exception e) {
      fail(e);
    }
  }

  private static void fail(Throwable failure) {
    failure.printStackTrace();
    Runtime.getRuntime().halt(1);
  }

  /** Fails the program unless it computed what it should have. */
  static void expect(long actual, long expected) {
    if (actual != expected) {
      throw new IllegalStateException("expected " + expected + " but got " + actual);
    }
  }
}
