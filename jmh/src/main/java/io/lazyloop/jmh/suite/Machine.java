package io.lazyloop.jmh.suite;

import io.lazyloop.testkit.ChildProcess;
import io.netty.util.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The hardware and versions that a report stands on. */
final class Machine {
  private Machine() {}

  static String describe(String agentOptions) throws IOException {
    var parts = new ArrayList<String>();
    parts.add(cpuModel() + " with " + Runtime.getRuntime().availableProcessors() + " CPUs");
    parts.add(
        String.join(
            " ",
            List.of("os.name", "os.version", "os.arch").stream()
                .map(System::getProperty)
                .toList()));
    parts.add(System.getProperty("java.vendor") + " JDK " + Runtime.version());
    Version.identify().values().stream()
        .findAny()
        .ifPresent(netty -> parts.add("Netty " + netty.artifactVersion()));
    if (Launcher.obstacle(Peer.GO).isEmpty()) {
      parts.add(ChildProcess.of("go", "env", "GOVERSION").run().succeeded().strip());
    }
    return "Measured on "
        + String.join(", ", parts)
        + (agentOptions.isEmpty() ? "" : ", agent options `" + agentOptions + "`")
        + (Pinning.isPossible() ? ".\n" : ". Nothing could be pinned: \"one CPU\" means all.\n");
  }

  private static String cpuModel() throws IOException {
    List<String> lines = Launcher.LINUX ? Files.readAllLines(Path.of("/proc/cpuinfo")) : List.of();
    return lines.stream()
        .filter(line -> line.startsWith("model name"))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst()
        .orElse("a machine");
  }
}
