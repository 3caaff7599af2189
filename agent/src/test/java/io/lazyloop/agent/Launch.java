package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A child JVM with the packaged agent. */
final class Launch {
  static final Path JAR = Path.of("target", "lazyloop.jar").toAbsolutePath();

  /** How it ended, and what it printed. */
  record Ended(int status, String out, String err) {
    /** The output of a JVM that succeeded, and to which nothing was added. */
    String quietly() {
      assertThat(err).isEmpty();
      assertThat(status).isZero();
      return out.strip();
    }

    /** The one line of a JVM that did not start. */
    String refusal() {
      assertThat(status).as(err).isEqualTo(1);
      assertThat(out).isEmpty();
      return line();
    }

    String line() {
      assertThat(err).hasLineCount(1).startsWith("lazyloop: ");
      return err;
    }
  }

  private final List<String> wrapper = new ArrayList<>();
  private final List<String> flags =
      new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
  private final Map<String, String> variables = new HashMap<>();
  private Path home = Path.of(System.getProperty("java.home"));
  private String classPath = Path.of("target", "test-classes").toString();

  static Launch withAgent(String options) {
    return new Launch().agent(JAR, options);
  }

  Launch agent(Path jar, String options) {
    return flags("-javaagent:" + jar + (options.isEmpty() ? "" : "=" + options));
  }

  Launch flags(String... more) {
    flags.addAll(List.of(more));
    return this;
  }

  Launch variable(String name, String value) {
    variables.put(name, value);
    return this;
  }

  Launch on(Path jdk) {
    home = jdk;
    return this;
  }

  Launch under(String... command) {
    wrapper.addAll(List.of(command));
    return this;
  }

  /** Gives the application its own copies of the library, JCTools and Agrona. */
  Launch withLibraries() {
    classPath = System.getProperty("java.class.path");
    return this;
  }

  /** Runs a method of {@link Probes}. */
  Ended probe(String name) throws Exception {
    return run(Probes.class.getName(), name);
  }

  Ended run(String... mainAndArguments) throws Exception {
    List<String> command = new ArrayList<>(wrapper);
    command.add(home.resolve("bin").resolve("java").toString());
    command.addAll(flags);
    command.addAll(List.of("-cp", classPath));
    command.addAll(List.of(mainAndArguments));
    Path out = Files.createTempFile("lazyloop", ".out");
    Path err = Files.createTempFile("lazyloop", ".err");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("LAZYLOOP_.*|.*JAVA_(TOOL_)?OPTIONS"));
    builder.environment().putAll(variables);
    Process process = builder.start();
    try {
      assertThat(process.waitFor(Duration.ofSeconds(50))).as("%s ended", command).isTrue();
      return new Ended(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }
}
