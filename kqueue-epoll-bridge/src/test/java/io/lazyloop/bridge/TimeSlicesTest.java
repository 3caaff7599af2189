package io.lazyloop.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Each test changes a thread of its own, since the kernel lets none clear the flag again. */
@EnabledOnOs(OS.LINUX)
class TimeSlicesTest {
  private static final long SHORT = 100_000;

  private long usual;

  @BeforeEach
  void theKernelHasTimeSlices() {
    usual = sliceOf(Syscalls.threadId());
    assumeTrue(usual > 0, "Linux before 6.12 has no time slices to set");
  }

  @Test
  void aSliceIsSetAndUndone() throws Exception {
    onNewThread(
        () -> {
          set(SHORT);
          assertThat(sliceOf(Syscalls.threadId())).isEqualTo(SHORT);
          set(0);
          assertThat(sliceOf(Syscalls.threadId())).isEqualTo(usual);
          return null;
        });
  }

  @Test
  void newThreadsAndProcessesDoNotInheritIt() throws Exception {
    onNewThread(
        () -> {
          set(SHORT);
          assertThat(onNewThread(() -> sliceOf(Syscalls.threadId()))).isEqualTo(usual);
          Process child = new ProcessBuilder("cat").start();
          try {
            assertThat(sliceOf((int) child.pid())).isEqualTo(usual);
          } finally {
            child.destroy();
          }
          return null;
        });
  }

  @Test
  void theNiceValueStaysAndAnotherPolicyIsLeftAlone() throws Exception {
    onNewThread(
        () -> {
          String id = Integer.toString(Syscalls.threadId());
          output("renice", "19", "-p", id);
          set(SHORT);
          assertThat(sliceOf(Syscalls.threadId())).isEqualTo(SHORT);
          assertThat(output("nice")).isEqualTo("19");
          return null;
        });
    onNewThread(
        () -> {
          String id = Integer.toString(Syscalls.threadId());
          output("chrt", "--batch", "--pid", "0", id);
          set(SHORT);
          assertThat(output("chrt", "--pid", id)).contains("SCHED_BATCH").doesNotContain("RESET");
          return null;
        });
  }

  private static void set(long nanos) {
    try (Syscalls syscalls = new Syscalls()) {
      new TimeSlices(syscalls).set(Syscalls.threadId(), nanos);
    }
  }

  private static long sliceOf(int threadId) {
    try (Syscalls syscalls = new Syscalls()) {
      return new TimeSlices(syscalls).get(threadId);
    }
  }

  private static String output(String... command) throws Exception {
    Process process = new ProcessBuilder(command).start();
    String output = process.inputReader().readAllAsString();
    assertThat(process.waitFor()).isZero();
    return output.strip();
  }

  private static <T> T onNewThread(Callable<T> body) throws Exception {
    FutureTask<T> task = new FutureTask<>(body);
    new Thread(task).start();
    return task.get();
  }
}
