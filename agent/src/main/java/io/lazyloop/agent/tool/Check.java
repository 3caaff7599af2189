package io.lazyloop.agent.tool;

import io.lazyloop.agent.diagnostics.Text;
import io.lazyloop.internal.io.Backend;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** {@code check}: starts a JVM under the agent with each backend in turn, until one passes. */
public final class Check {
  private Check() {}

  /** Takes the options that the environment sets, and returns the exit status. */
  public static int run(Map<String, String> options)
      throws IOException, InterruptedException, URISyntaxException {
    row("JDK", Runtime.version() + ", " + System.getProperty("java.vendor"));
    row(
        "system",
        String.join(
            " ",
            System.getProperty("os.name"),
            System.getProperty("os.version"),
            System.getProperty("os.arch")));
    row("processors", Integer.toString(Runtime.getRuntime().availableProcessors()));
    row("MXBean", needs("java.management"));
    row("JFR events", needs("jdk.jfr"));
    row("top", needs("jdk.attach"));

    String named = options.getOrDefault("backend", "auto");
    List<Backend> candidates =
        named.equals("auto")
            ? Backend.preferred()
            : List.of(Backend.valueOf(named.toUpperCase(Locale.ROOT)));
    for (Backend backend : candidates) {
      Optional<String> refusal = refusalOf(backend);
      row(backend.optionName(), refusal.orElse("loads, and passes the self-test"));
      if (refusal.isEmpty()) {
        System.out.printf("%nServed, by %s: %s.%n", backend.optionName(), meaning(backend));
        return 0;
      }
    }
    System.out.printf("%nNot served.%n");
    return 1;
  }

  private static String needs(String module) {
    return ModuleLayer.boot().findModule(module).isPresent()
        ? "available"
        : "not available: this runtime has no " + module;
  }

  private static Optional<String> refusalOf(Backend backend)
      throws IOException, InterruptedException, URISyntaxException {
    Path jar = Path.of(Check.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    ProcessBuilder trial =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-javaagent:" + jar + "=enabled=true,strict=true,backend=" + backend.optionName(),
                "--version")
            .redirectInput(Redirect.INHERIT)
            .redirectErrorStream(true);
    // These may name the agent too, and the first mention would count.
    trial
        .environment()
        .keySet()
        .removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
    Process process = trial.start();
    String said = String.join(" ", process.inputReader().readAllLines());
    int status = process.waitFor();
    return status == 0
        ? Optional.empty()
        : Optional.of(
            said.isBlank()
                ? "the JVM ended with status " + status
                : said.replaceFirst("^lazyloop: ", ""));
  }

  private static String meaning(Backend backend) {
    return switch (backend) {
      case IO_URING ->
          "the loops poll the sockets, batch their system calls and read files without blocking";
      case EPOLL -> "the loops poll the sockets, and files that would block go to a pool";
      case KQUEUE -> "the loops poll the sockets";
      case JDK -> "the loops only schedule, and the JDK's own poller serves the sockets";
    };
  }

  private static void row(String name, String value) {
    System.out.printf("%-12s%s%n", name, Text.oneLine(value));
  }
}
