package io.lazyloop.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs a class of this suite in another JVM. */
public final class ChildJvm {
  /** The exit status, and standard output and error together. */
  public record Result(int status, String output) {
    /** The output of a JVM that must have succeeded. */
    public String succeeded() {
      assertThat(status).as(output).isZero();
      return output;
    }
  }

  private ChildJvm() {}

  /** Under the same agent as this JVM, if there is one. */
  static Result likeThisOne(List<String> flags, Class<?> main, String... arguments)
      throws Exception {
    return run(Stream.concat(Run.agentFlags().stream(), flags.stream()).toList(), main, arguments);
  }

  /** With these flags alone. */
  public static Result run(List<String> flags, Class<?> main, String... arguments)
      throws Exception {
    return execute(command(flags, main, arguments));
  }

  public static List<String> command(List<String> flags, Class<?> main, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                tool("java"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED"));
    command.addAll(flags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  static String tool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  static Result execute(List<String> command) throws Exception {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try {
      Task<byte[]> output = Task.platform(process.getInputStream()::readAllBytes);
      if (!process.waitFor(Task.PATIENCE)) {
        process.toHandle().destroyForcibly();
        throw new AssertionError(
            "the child hung after printing: " + new String(output.get(), UTF_8));
      }
      return new Result(process.exitValue(), new String(output.get(), UTF_8));
    } finally {
      process.destroyForcibly();
    }
  }
}
