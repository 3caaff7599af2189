package io.lazyloop.testkit;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The hardware and the programs that a measurement stands on. */
public final class Machine {
  public static final boolean LINUX = System.getProperty("os.name").equals("Linux");

  /** Counted once, since a thread that {@link Pinning} has confined would count one. */
  public static final int CPUS = Runtime.getRuntime().availableProcessors();

  private Machine() {}

  /** Names the processor, the operating system and this JDK. */
  public static String describe() throws IOException {
    return "%s with %d CPUs, %s %s %s, %s JDK %s"
        .formatted(
            cpuModel(),
            CPUS,
            System.getProperty("os.name"),
            System.getProperty("os.version"),
            System.getProperty("os.arch"),
            System.getProperty("java.vendor"),
            Runtime.version());
  }

  public static boolean isOnPath(String program) {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
  }

  private static String cpuModel() throws IOException {
    List<String> lines = LINUX ? Files.readAllLines(Path.of("/proc/cpuinfo")) : List.of();
    return lines.stream()
        .filter(line -> line.startsWith("model name"))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst()
        .orElse("a machine");
  }
}
