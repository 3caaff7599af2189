package io.lazyloop.samples.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A program under measurement, which answers each line that it is sent with one line. */
public final class ChildProcess implements Closeable {
  private static final int PATIENCE_SECONDS = 60;

  private final String name;
  private final Process process;

  public ChildProcess(String name, List<String> command) throws IOException {
    this.name = name;
    process = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
  }

  /** The command that runs a class with this JVM's Java and class path. */
  public static List<String> java(List<String> jvmOptions, Class<?> main, String... arguments) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // The JVM's own warnings would otherwise pass for answers.
    command.addAll(List.of("-Xlog:disable", "-Xlog:all=warning:stderr"));
    command.add("-XX:+DisplayVMOutputToStderr");
    command.add("--enable-native-access=ALL-UNNAMED");
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  public String ask(String question) throws IOException {
    process.outputWriter(UTF_8).append(question).append('\n').flush();
    return readLine();
  }

  public String readLine() throws IOException {
    var answered = new CompletableFuture<Boolean>();
    var _ =
        answered
            .completeOnTimeout(false, PATIENCE_SECONDS, TimeUnit.SECONDS)
            .thenAccept(
                inTime -> {
                  if (!inTime) {
                    process.toHandle().destroyForcibly();
                  }
                });
    String line = process.inputReader(UTF_8).readLine();
    boolean inTime = answered.complete(true);
    if (line == null) {
      throw new IOException(
          inTime
              ? name + " exited with status " + process.onExit().join().exitValue()
              : name + " gave no answer in " + PATIENCE_SECONDS + " s");
    }
    return line;
  }

  long pid() {
    return process.pid();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
