package io.lazyloop.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A child JVM that runs a scenario, with its standard output and error together. */
final class Jvm implements AutoCloseable {
  static final String JAR = Path.of("target", "lazyloop.jar").toAbsolutePath().toString();

  record Result(int status, String output) {
    String succeeded() {
      assertThat(status).as(output).isZero();
      return output;
    }
  }

  final Process process;

  Jvm(String scenario, String... flags) throws IOException {
    List<String> command =
        new ArrayList<>(List.of(tool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of(flags));
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), Scenarios.class.getName(), scenario));
    process = new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  static String agent(String moreOptions) {
    return "-javaagent:" + JAR + "=strict=true,loops=2," + moreOptions;
  }

  static String tool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  static Result run(String... command) throws Exception {
    return finish(new ProcessBuilder(command).redirectErrorStream(true).start());
  }

  static Result lazyloop(String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(List.of(tool("java"), "-XX:TieredStopAtLevel=1", "-jar", JAR));
    command.addAll(List.of(arguments));
    return run(command.toArray(String[]::new));
  }

  private static Result finish(Process process) throws Exception {
    String output = process.inputReader().readAllAsString();
    return new Result(process.waitFor(), output);
  }

  String output() throws Exception {
    return finish(process).succeeded();
  }

  /** Reads up to the first line with this text, and returns that line. */
  String await(String text) throws IOException {
    StringBuilder seen = new StringBuilder();
    for (String line; (line = process.inputReader().readLine()) != null; ) {
      if (line.contains(text)) {
        return line;
      }
      seen.append(line).append('\n');
    }
    throw new AssertionError("the child ended after printing: " + seen);
  }

  String pid() {
    return Long.toString(process.pid());
  }

  String jcmd(String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(tool("jcmd"), pid()));
    command.addAll(List.of(arguments));
    return run(command.toArray(String[]::new)).succeeded();
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
