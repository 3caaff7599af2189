package io.lazyloop.bridge;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Raises the nice value of single threads. That needs no privilege, and cannot be undone. */
public final class Niceness {
  static final int PRIO_PROCESS = 0;
  static final int SIGSYS = 31;

  /** The system call reports this number less the nice value. */
  private static final int PRIORITY_BIAS = 20;

  // Fields of /proc/PID/stat, counted from the one behind the name.
  private static final int STATE_FIELD = 0;
  private static final int NICE_FIELD = 16;
  private static final int EXIT_CODE_FIELD = 49;

  private static final int PROBE_BYTES = 1024;
  private static final long PROBE_NANOS = TimeUnit.SECONDS.toNanos(5);

  private Niceness() {}

  /** Adds to the nice value of one of this process's threads. A refusal is ignored. */
  public static void raise(int threadId, int increment) {
    if (threadId == 0 || increment == 0) {
      return; // To the kernel, thread 0 is the caller.
    }
    long priority = Libc.syscall(LinuxAbi.SYS_GETPRIORITY, PRIO_PROCESS, threadId, 0);
    if (priority > 0) {
      long nice = PRIORITY_BIAS - priority + increment;
      Libc.syscall(LinuxAbi.SYS_SETPRIORITY, PRIO_PROCESS, threadId, nice);
    }
  }

  /**
   * Whether {@link #raise} is safe. A seccomp filter may kill for it, and nothing says so
   * beforehand. So under a filter, a child process that has inherited it tries first. A filter that
   * the application added later may kill for starting that child.
   */
  public static boolean canBeRaised() {
    if (!SeccompFilter.PRESENT) {
      return !SeccompFilter.isPresent();
    }
    for (String program : List.of("/usr/bin/nice", "/bin/nice")) {
      if (Files.isExecutable(Path.of(program))) {
        try {
          return survives(spawn(program, "-n", "1", "true"));
        } catch (IOException | NumberFormatException | IndexOutOfBoundsException unknown) {
          return false;
        }
      }
    }
    return false;
  }

  /**
   * Starts a program with no environment and no standard error. Unlike the JDK's way, this makes no
   * system call in this process that starting a thread does not.
   */
  private static int spawn(String... command) throws IOException {
    long memory = Libc.allocate(PROBE_BYTES);
    long pid = memory;
    long arguments = memory + Long.BYTES;
    long end = arguments + (long) command.length * Long.BYTES;
    long actions = memory + PROBE_BYTES / 2;
    long text = end + Long.BYTES;
    for (int at = 0; at < command.length; at++) {
      byte[] word = (command[at] + "\0").getBytes(StandardCharsets.US_ASCII);
      NativeMemory.put(text, word);
      NativeMemory.putLong(arguments + (long) at * Long.BYTES, text);
      text += word.length;
    }
    NativeMemory.putLong(end, 0);
    try {
      Libc.call("posix_spawn_file_actions_init", actions, 0, 0, 0, 0, 0);
      Libc.call("posix_spawn_file_actions_addclose", actions, 2, 0, 0, 0, 0);
      long path = NativeMemory.getLong(arguments);
      int error = (int) Libc.call("posix_spawn", pid, path, actions, 0, arguments, end);
      Libc.call("posix_spawn_file_actions_destroy", actions, 0, 0, 0, 0, 0);
      if (error != 0) {
        throw new IOException(Libc.describe(error));
      }
      return NativeMemory.getInt(pid);
    } finally {
      Libc.free(memory);
    }
  }

  /** A child that the filter has killed stays a zombie, as the filter may kill for a wait too. */
  private static boolean survives(int pid) throws IOException {
    for (long start = System.nanoTime(); System.nanoTime() - start < PROBE_NANOS; ) {
      String[] child = status(Integer.toString(pid));
      if (child[STATE_FIELD].equals("Z")) {
        if ((Integer.parseInt(child[EXIT_CODE_FIELD]) & 0x7f) != SIGSYS) {
          Libc.syscall(LinuxAbi.SYS_WAIT4, pid, 0, 0);
        }
        return !child[NICE_FIELD].equals(status("thread-self")[NICE_FIELD]);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
    return false;
  }

  private static String[] status(String process) throws IOException {
    try (FileInputStream file = new FileInputStream("/proc/" + process + "/stat")) {
      String line = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
      return line.substring(line.lastIndexOf(')') + 2).trim().split(" ", -1);
    }
  }
}
