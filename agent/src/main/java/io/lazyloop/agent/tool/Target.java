package io.lazyloop.agent.tool;

import static java.util.Objects.requireNonNullElse;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import io.lazyloop.agent.diagnostics.Snapshot;
import io.lazyloop.internal.link.FlatRecords;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * A running JVM, reached as {@code jcmd} reaches it: through a socket file that only its user may
 * open. Every failure is an {@link UnsupportedOperationException} worded for the user.
 */
final class Target {
  /** A snapshot, and the process's CPU time with it. */
  record Reading(Snapshot snapshot, long cpuNanos) {}

  private static final int PATIENCE_SECONDS = 15;

  private final ProcessHandle process;
  private final VirtualMachine jvm;

  Target(long pid) throws InterruptedException {
    process =
        ProcessHandle.of(pid)
            .orElseThrow(() -> new UnsupportedOperationException("there is no process " + pid));
    jvm =
        ask(
            "cannot attach to process " + pid,
            () -> {
              // Attaching sends SIGQUIT, which would end most programs that are not a JVM.
              if (!isJvm(pid)) {
                throw new AttachNotSupportedException(
                    "it is not a JVM, or belongs to another user");
              }
              return VirtualMachine.attach(Long.toString(pid));
            });
  }

  private static boolean isJvm(long pid) {
    String id = Long.toString(pid);
    if (!System.getProperty("os.name").equals("Linux")) {
      return VirtualMachine.list().stream().anyMatch(listed -> listed.id().equals(id));
    }
    // The list leaves out a JVM without performance data. A thread's number has an entry here too.
    return hasLine(Path.of("/proc", id, "status"), "Tgid:\\s+" + id)
        && hasLine(Path.of("/proc", id, "maps"), ".*/libjvm\\.so.*");
  }

  private static boolean hasLine(Path file, String pattern) {
    try (Stream<String> lines = Files.lines(file, StandardCharsets.ISO_8859_1)) {
      return lines.anyMatch(line -> line.matches(pattern));
    } catch (IOException unreadable) {
      return false;
    }
  }

  long pid() {
    return process.pid();
  }

  Reading read() throws InterruptedException {
    Properties properties =
        ask("lost process " + pid() + ", which may have ended", jvm::getAgentProperties);
    Snapshot snapshot = FlatRecords.read(Snapshot.PREFIX, Snapshot.class, properties);
    if (snapshot.loops().isEmpty()) {
      throw new UnsupportedOperationException(
          "the JVM "
              + pid()
              + " does not run lazyloop: start it on JDK 25 with -javaagent:lazyloop.jar");
    }
    return new Reading(snapshot, process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos());
  }

  /** The attach API would wait for ever on a JVM that is stopped. */
  private <T> T ask(String failure, Callable<T> question) throws InterruptedException {
    FutureTask<T> answer = new FutureTask<>(question);
    Thread.ofPlatform().daemon().start(answer);
    try {
      return answer.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException silent) {
      throw new UnsupportedOperationException(
          "process " + pid() + " has not answered for " + PATIENCE_SECONDS + " s", silent);
    } catch (ExecutionException failed) {
      throw new UnsupportedOperationException(
          failure + ": " + requireNonNullElse(failed.getCause(), failed).getMessage(), failed);
    }
  }
}
