package io.lazyloop.agent.tool;

import io.lazyloop.agent.diagnostics.Snapshot;
import java.util.Iterator;
import java.util.List;

/** {@code top}: shows what a running JVM has done in each interval. */
public final class Top {
  private static final double MIN_INTERVAL_SECONDS = 0.1;

  private long pid;
  private boolean once;
  private long intervalMillis = 1000;

  private Top(List<String> arguments) {
    for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      if (argument.equals("--once")) {
        once = true;
      } else if (argument.equals("--interval")) {
        intervalMillis = millis(rest.hasNext() ? rest.next() : "");
      } else if (argument.startsWith("--interval=")) {
        intervalMillis = millis(argument.substring(argument.indexOf('=') + 1));
      } else if (pid == 0 && argument.strip().matches("0*[1-9][0-9]{0,8}")) {
        pid = Long.parseLong(argument.strip());
      } else {
        throw new IllegalArgumentException("top takes one process id, not '" + argument + "'");
      }
    }
    if (pid == 0) {
      throw new IllegalArgumentException("top needs a process id, which jps lists");
    }
  }

  private static long millis(String text) {
    double seconds = text.matches("[0-9]*\\.?[0-9]+") ? Double.parseDouble(text) : 0;
    if (seconds < MIN_INTERVAL_SECONDS || seconds > Snapshot.MAX_INTERVAL_SECONDS) {
      throw new IllegalArgumentException(
          "bad interval '" + text + "': use seconds, from 0.1 to 10");
    }
    return Math.round(seconds * 1000);
  }

  /** Returns the exit status. */
  public static int run(List<String> arguments) throws InterruptedException {
    Top top = new Top(arguments);
    if (ModuleLayer.boot().findModule("jdk.attach").isEmpty()) {
      throw new UnsupportedOperationException("top needs a JDK: this runtime has no jdk.attach");
    }
    top.watch();
    return 0;
  }

  private void watch() throws InterruptedException {
    Target target = new Target(pid);
    Target.Reading before = target.read();
    try (Screen screen = new Screen(!once)) {
      do {
        Thread.sleep(intervalMillis);
        Target.Reading after = target.read();
        screen.show(new Page(pid, before, after));
        before = after;
      } while (!once && !System.out.checkError());
    }
  }
}
