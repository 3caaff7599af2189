package io.lazyloop.agent;

import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** {@code java -jar lazyloop.jar}. Compiled for Java 8, so that an older JVM gets an answer. */
public final class Main {
  private static final int FAILED = 1;
  private static final int MISUSED = 2;

  private static final String USAGE =
      String.join(
          System.lineSeparator(),
          "Usage: java -javaagent:lazyloop.jar[=OPTION=VALUE,...] ...   run a program on the loops",
          "       java -jar lazyloop.jar check      say whether this JDK and kernel are served",
          "           --hooks                       list every hook and member, not only the misfits",
          "       java -jar lazyloop.jar top PID    show a running JVM, until Ctrl-C",
          "           --once                        print one interval, and end",
          "           --interval SECONDS            from 0.1 to 10 (default: 1)",
          "       java -jar lazyloop.jar compare    run a service with and without the agent, in turn",
          "           --start COMMAND               starts the service, without -javaagent",
          "           --port PORT                   where it listens on loopback once it is ready",
          "           --load COMMAND                loads it for some seconds, and ends",
          "           --options OPTIONS             for the agent, such as threads=all",
          "           --rounds N                    turns of each side (default: 5)",
          "           --warm-up SECONDS             of load before a run counts (default: 30)",
          "           --timeout SECONDS             for a start or a run of the load (default: 300)",
          "       java -jar lazyloop.jar --version");

  private Main() {}

  public static void main(String[] arguments) throws Throwable {
    try {
      System.exit(run(Arrays.asList(arguments)));
    } catch (IllegalArgumentException misuse) {
      System.err.println("lazyloop: " + Options.oneLine(String.valueOf(misuse.getMessage())));
      System.err.println(USAGE);
      System.exit(MISUSED);
    } catch (UnsupportedOperationException impossible) {
      System.err.println("lazyloop: " + Options.oneLine(String.valueOf(impossible.getMessage())));
      System.exit(FAILED);
    }
  }

  private static int run(List<String> arguments) throws Throwable {
    if (arguments.isEmpty()) {
      throw new IllegalArgumentException("name a command");
    }
    String command = arguments.get(0);
    List<String> rest = arguments.subList(1, arguments.size());
    if (command.equals("help") || arguments.contains("--help") || arguments.contains("-h")) {
      System.out.println(USAGE);
      return 0;
    }
    switch (command) {
      case "--version":
        System.out.println("lazyloop " + Main.class.getPackage().getImplementationVersion());
        return 0;
      case "check":
        return check(rest);
      case "top":
        return tool("Top", List.class, rest);
      case "compare":
        return tool("Compare", List.class, rest);
      default:
        throw new IllegalArgumentException("unknown command '" + command + "'");
    }
  }

  /** Runs on later releases too, to show how far each is from being served. */
  private static int check(List<String> flags) throws Throwable {
    Map<String, String> options =
        new Options(null, System.getProperties(), System.getenv()).resolve();
    for (String flag : flags) {
      if (!flag.equals("--hooks")) {
        throw new IllegalArgumentException("check takes only --hooks, not '" + flag + "'");
      }
      options.put("hooks", "all");
    }
    String refusal = ServedReleases.refusal(options);
    if (refusal != null) {
      options.put("unserved", refusal);
    }
    return tool("Check", Map.class, options);
  }

  private static int tool(String name, Class<?> type, Object argument) throws Throwable {
    try {
      return (Integer)
          Class.forName("io.lazyloop.agent.tool." + name)
              .getMethod("run", type)
              .invoke(null, argument);
    } catch (UnsupportedClassVersionError older) {
      throw new UnsupportedOperationException(
          "not served: " + ServedReleases.mismatch() + ", in " + System.getProperty("java.home"));
    } catch (InvocationTargetException failed) {
      throw failed.getCause();
    }
  }
}
