package io.lazyloop.agent.tool;

import io.lazyloop.testkit.ChildProcess;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The CPU time that some processes have used so far, and the memory that they hold now. */
record Usage(double cpuSeconds, long residentKilobytes) {
  static final boolean LINUX = System.getProperty("os.name").equals("Linux");

  private static final Usage NONE = new Usage(0, 0);

  /** The unit of times in /proc, whatever the kernel's own tick is. */
  private static final double TICKS_PER_SECOND = 100;

  /**
   * Counted from the state, these four are its own and its ended children's user and kernel time.
   */
  private static final int FIRST_TIME_FIELD = 11;

  private static final Pattern RESIDENT = Pattern.compile("(?m)^VmRSS:\\s*(\\d+) kB");

  static Usage of(List<ProcessHandle> processes) throws IOException {
    if (LINUX) {
      return processes.stream().map(Usage::fromProc).reduce(NONE, Usage::plus);
    }
    String pids =
        processes.stream().map(process -> "" + process.pid()).collect(Collectors.joining(","));
    String lines = ChildProcess.of("ps", "-o", "time=", "-o", "rss=", "-p", pids).run().succeeded();
    return lines.lines().map(Usage::fromPs).reduce(NONE, Usage::plus);
  }

  /** Reads a line such as {@code 12:03.25 4096}, whose time may also have hours. */
  static Usage fromPs(String line) {
    String[] fields = line.strip().split("\\s+", -1);
    double seconds = 0;
    for (String part : fields[0].split(":", -1)) {
      seconds = 60 * seconds + Double.parseDouble(part);
    }
    return new Usage(seconds, Long.parseLong(fields[1]));
  }

  /**
   * Whether the process only waits to be reaped, which the JDK calls alive. Its first thread can be
   * in that state while others still hold its sockets.
   */
  static boolean hasEnded(ProcessHandle process) {
    String status = read(procOf(process).resolve("status"));
    return status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n");
  }

  /** Whether Linux shows a thread in the process whose name matches. */
  static boolean hasThread(ProcessHandle process, String regex) {
    return Stream.ofNullable(procOf(process).resolve("task").toFile().listFiles())
        .flatMap(Stream::of)
        .anyMatch(thread -> read(thread.toPath().resolve("comm")).strip().matches(regex));
  }

  private static Usage fromProc(ProcessHandle process) {
    String stat = read(procOf(process).resolve("stat"));
    // The command's name, which ends at the last bracket, may hold spaces.
    long ticks =
        Stream.of(stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1))
            .skip(FIRST_TIME_FIELD)
            .limit(4)
            .mapToLong(Long::parseLong)
            .sum();
    Matcher resident = RESIDENT.matcher(read(procOf(process).resolve("status")));
    return new Usage(
        ticks / TICKS_PER_SECOND, resident.find() ? Long.parseLong(resident.group(1)) : 0);
  }

  private static Path procOf(ProcessHandle process) {
    return Path.of("/proc", Long.toString(process.pid()));
  }

  /** Returns nothing for a process or thread that is gone, and on other systems. */
  private static String read(Path file) {
    try {
      return Files.readString(file, StandardCharsets.ISO_8859_1);
    } catch (IOException gone) {
      return "";
    }
  }

  private Usage plus(Usage other) {
    return new Usage(cpuSeconds + other.cpuSeconds, residentKilobytes + other.residentKilobytes);
  }
}
