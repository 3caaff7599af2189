package io.lazyloop.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The exit status of a child JVM, and its standard output and error together. */
record Child(int status, String output) {
  private static final Duration PATIENCE = Duration.ofSeconds(150);

  /** The flag for the packaged agent, with these options after {@code strict=true}. */
  static String agent(String... options) {
    return "-javaagent:"
        + System.getProperty("faults.agent")
        + "=strict=true"
        + Stream.of(options).map(option -> "," + option).collect(Collectors.joining());
  }

  static List<String> java(List<String> flags, Class<?> main, List<String> arguments)
      throws URISyntaxException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classes =
        Path.of(main.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
    return Stream.of(
            List.of(java, "-Xmx256m", "-Xlog:os+thread=off", "--enable-native-access=ALL-UNNAMED"),
            flags,
            List.of("-cp", classes, main.getName()),
            arguments)
        .flatMap(List::stream)
        .toList();
  }

  static Child run(List<String> command) throws Exception {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("LC_MESSAGES", "C");
    // A pipe, since a child that limits its files' size could not write to a file.
    Process process = builder.start();
    try {
      FutureTask<byte[]> output = new FutureTask<>(process.getInputStream()::readAllBytes);
      Thread.ofPlatform().daemon().start(output);
      if (!process.waitFor(PATIENCE)) {
        process.toHandle().destroyForcibly();
      }
      return new Child(process.waitFor(), new String(output.get(), UTF_8));
    } finally {
      process.destroyForcibly();
    }
  }
}
