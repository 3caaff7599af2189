package io.lazyloop.agent.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lazyloop.testkit.ChildProcess;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One life of the user's service: all the processes that its start command leads to. */
final class Service implements AutoCloseable {
  /** Every JVM reads it, so it reaches one that a script starts. */
  private static final String JVM_OPTIONS = "JAVA_TOOL_OPTIONS";

  private static final Duration POLL = Duration.ofMillis(100);
  private static final int CONNECT_MILLIS = 1000;
  private static final int SHOWN_BYTES = 2000;

  private final CompareOptions options;
  private final Children children;
  private final Path log;

  /** Held so that its standard input stays open, at whose end some services stop. */
  private @Nullable ChildProcess shell;

  /** The service writes its output to the log, which each life replaces. */
  Service(CompareOptions options, Children children, Path log) {
    this.options = options;
    this.children = children;
    this.log = log;
  }

  /** Returns once it listens: under the agent that the flag loads, or as stock without a flag. */
  void start(@Nullable String agentFlag) throws IOException {
    if (listens()) {
      throw new IOException(
          "something listens on port " + options.port() + " already: stop it first");
    }
    ChildProcess.Builder command =
        ChildProcess.of("sh", "-c", options.start())
            .variable("LAZYLOOP_LOG_START", "true")
            .outputTo(log);
    if (agentFlag != null) {
      command.variable(
          JVM_OPTIONS, (agentFlag + " " + System.getenv().getOrDefault(JVM_OPTIONS, "")).strip());
    }
    shell = children.start(command);
    long start = System.nanoTime();
    while (!listens()) {
      if (children.running().isEmpty()) {
        throw failure("the service ended before it listened on port " + options.port());
      } else if (System.nanoTime() - start > options.timeout().toNanos()) {
        throw failure("the service did not listen on port " + options.port() + " within --timeout");
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
    if (agentFlag != null && !runsTheAgent()) {
      throw failure(
          "the agent did not start: --start must run a JVM here, and pass "
              + JVM_OPTIONS
              + " on to it");
    } else if (agentFlag == null && runsTheAgent()) {
      throw failure("the service loads the agent by itself: take that -javaagent out");
    }
  }

  /** Must be asked while no load runs, whose processes would count too. */
  Usage usage() throws IOException {
    requireListening();
    return Usage.of(children.running());
  }

  void requireListening() throws IOException {
    if (!listens()) {
      throw failure("the service no longer listens on port " + options.port());
    }
  }

  private boolean listens() {
    return Stream.of("127.0.0.1", "::1").anyMatch(this::listensOn);
  }

  private boolean listensOn(String loopback) {
    try (var probe = new Socket(Proxy.NO_PROXY)) {
      probe.connect(new InetSocketAddress(loopback, options.port()), CONNECT_MILLIS);
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  /** The agent's first line is missing where the command sends its output elsewhere. */
  private boolean runsTheAgent() throws IOException {
    List<ProcessHandle> processes = children.running();
    // The kernel keeps 15 characters of a thread's name. From JDK 26 they are its start and end.
    String carrier = "lazyloop-carrie|lazyloo\\.\\.\\w+-\\d+";
    return processes.stream().anyMatch(process -> Usage.hasThread(process, carrier))
        || new String(Files.readAllBytes(log), UTF_8)
            .lines()
            .anyMatch(line -> line.startsWith("lazyloop") && line.contains(Check.RUNS_WITH));
  }

  private IOException failure(String what) throws IOException {
    try (InputStream in = Files.newInputStream(log)) {
      in.skipNBytes(Math.max(0, Files.size(log) - SHOWN_BYTES));
      String end = new String(in.readNBytes(SHOWN_BYTES), UTF_8).strip();
      return new IOException(end.isEmpty() ? what : what + ". Its output ends with:\n" + end);
    }
  }

  @Override
  public void close() {
    children.stop();
    if (shell != null) {
      shell.close();
    }
  }
}
