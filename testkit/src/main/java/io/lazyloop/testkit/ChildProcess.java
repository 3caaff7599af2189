package io.lazyloop.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * A program that a test or a benchmark has started. Every wait for it has a limit, after which it
 * is killed with its descendants, as it is on closing.
 */
@SuppressWarnings("JdkObsolete") // A reader appends to a StringBuffer that its waiter may print.
public final class ChildProcess implements Closeable {
  /** Where the child's standard error goes. */
  public enum Errors {
    /** Into its output. This is the default. */
    MERGED,
    /** Into {@link ChildProcess#errors}. */
    SEPARATE,
    /** To this process's own. */
    INHERITED
  }

  /** A command that has not started yet. */
  public static final class Builder {
    private final ProcessBuilder builder;
    private String name;
    private Duration patience = Duration.ofSeconds(50);

    private Builder(List<String> command) {
      builder = new ProcessBuilder(new ArrayList<>(command)).redirectErrorStream(true);
      name = String.join(" ", command);
    }

    /** Sets what messages call it, in place of its command. */
    public Builder named(String name) {
      this.name = name;
      return this;
    }

    /** Puts a program such as {@code taskset} in front of the command. */
    public Builder under(String... wrapper) {
      builder.command().addAll(0, List.of(wrapper));
      return this;
    }

    public Builder in(Path folder) {
      builder.directory(folder.toFile());
      return this;
    }

    public Builder variable(String name, String value) {
      builder.environment().put(name, value);
      return this;
    }

    /** Removes the environment variables whose names match. */
    public Builder withoutVariables(String regex) {
      builder.environment().keySet().removeIf(name -> name.matches(regex));
      return this;
    }

    public Builder errors(Errors errors) {
      builder.redirectErrorStream(errors == Errors.MERGED);
      builder.redirectError(errors == Errors.INHERITED ? Redirect.INHERIT : Redirect.PIPE);
      return this;
    }

    /** Sends the output to a file, for a child that outlives this process. */
    public Builder outputTo(Path file) {
      builder.redirectOutput(file.toFile());
      return this;
    }

    /** Sets the limit of each wait. The default ends within a test's timeout. */
    public Builder patience(Duration patience) {
      this.patience = patience;
      return this;
    }

    public List<String> command() {
      return List.copyOf(builder.command());
    }

    public ChildProcess start() throws IOException {
      return new ChildProcess(name, builder.start(), patience);
    }

    /** Runs it to its end. */
    public Outcome run() throws IOException {
      return start().finish();
    }
  }

  private final String name;
  private final Process process;
  private final Duration patience;

  /** Written by the thread of {@link #errorsEnded}, so that a full pipe never stops the child. */
  private final ByteArrayOutputStream errors = new ByteArrayOutputStream();

  private final Future<Long> errorsEnded;

  private ChildProcess(String name, Process process, Duration patience) {
    this.name = name;
    this.process = process;
    this.patience = patience;
    errorsEnded = inBackground(() -> process.getErrorStream().transferTo(errors));
  }

  public static Builder of(String... command) {
    return of(List.of(command));
  }

  public static Builder of(List<String> command) {
    return new Builder(command);
  }

  /** Describes a run of one of this JDK's tools, such as {@code keytool}. */
  public static Builder tool(String tool, String... arguments) {
    return of(arguments).under(toolPath(tool)).named(tool + " " + String.join(" ", arguments));
  }

  private static String toolPath(String tool) {
    return Path.of(System.getProperty("java.home"), "bin", tool).toString();
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  public long pid() {
    return process.pid();
  }

  /** Returns what it has written to a separate standard error so far. */
  public String errors() {
    return errors.toString(UTF_8);
  }

  /** Runs a diagnostic command on a child JVM, and returns the answer. */
  public String jcmd(String... command) throws IOException {
    Stream<String> arguments = Stream.concat(Stream.of(Long.toString(pid())), Stream.of(command));
    return tool("jcmd", arguments.toArray(String[]::new)).run().succeeded();
  }

  /** Sends a line, and returns the next line of output. */
  public String ask(String question) throws IOException {
    process.outputWriter(UTF_8).append(question).append('\n').flush();
    return readLine();
  }

  public String readLine() throws IOException {
    return await("");
  }

  /** Reads up to the first line that contains the text, and returns that line. */
  public String await(String text) throws IOException {
    var skipped = new StringBuffer();
    Callable<String> search =
        () -> {
          for (String line; (line = process.inputReader(UTF_8).readLine()) != null; ) {
            if (line.contains(text)) {
              return line;
            }
            skipped.append(line).append('\n');
          }
          errorsEnded.get();
          throw new IOException("exited with status " + process.waitFor());
        };
    return patiently(search, skipped);
  }

  /** Sends the whole of its input, and then is as {@link #finish()}. */
  public Outcome finish(String input) throws IOException {
    try (var writer = process.outputWriter(UTF_8)) {
      writer.write(input);
    }
    return finish();
  }

  /** Waits for its end. */
  public Outcome finish() throws IOException {
    var output = new StringBuffer();
    Callable<Outcome> drain =
        () -> {
          char[] buffer = new char[8192];
          for (int count; (count = process.inputReader(UTF_8).read(buffer)) >= 0; ) {
            output.append(buffer, 0, count);
          }
          errorsEnded.get();
          return new Outcome(process.waitFor(), output.toString(), errors());
        };
    try (this) {
      return patiently(drain, output);
    }
  }

  /** Reads on another thread, since a read of a pipe has no timeout and ignores interrupts. */
  private <T> T patiently(Callable<T> reading, CharSequence printed) throws IOException {
    String problem;
    try {
      return inBackground(reading).get(patience.toMillis(), MILLISECONDS);
    } catch (TimeoutException e) {
      problem = "hung for " + patience.toSeconds() + " s";
    } catch (ExecutionException e) {
      problem = String.valueOf(e.getCause() == null ? e : e.getCause().getMessage());
    } catch (InterruptedException e) {
      close();
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(name + " was given up on:\n" + printed + errors());
    }
    close();
    throw new IOException((name + " " + problem + "\n" + printed + errors()).strip());
  }

  private static <T> Future<T> inBackground(Callable<T> work) {
    var task = new FutureTask<>(work);
    Thread.ofPlatform().daemon().name("child-reader").start(task);
    return task;
  }

  @Override
  public void close() {
    if (process.isAlive()) {
      List<ProcessHandle> descendants = process.descendants().toList();
      handle().destroyForcibly();
      descendants.forEach(ProcessHandle::destroyForcibly);
    }
    // This also closes the pipes.
    process.destroyForcibly().onExit().join();
  }
}
