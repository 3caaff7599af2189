package io.lazyloop.frameworks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * What a measurement compares: {@code stock}, {@code lazyloop[=OPTIONS]} or {@code JAR[=OPTIONS]}.
 */
final class Peers {
  private Peers() {}

  static void requireDistinct(List<String> peers) {
    if (peers.stream().distinct().count() < peers.size()) {
      throw new IllegalArgumentException("a peer is named twice in " + peers);
    }
  }

  static List<String> jvmOptions(Rig rig, String peer) throws IOException {
    if (peer.equals("stock")) {
      return List.of();
    }
    String[] parts = peer.split("=", 2);
    Path jar = parts[0].equals("lazyloop") ? Checkout.AGENT : Path.of(parts[0]).toAbsolutePath();
    if (!Files.isRegularFile(jar)) {
      throw new IllegalArgumentException("bad peer '" + peer + "': there is no " + jar);
    }
    // A copy, so that a rebuild does not change the jar under the JVM. Strict, so that an agent
    // that cannot start is not measured as if it had.
    Path copy = Files.createTempDirectory(rig.folder(), "agent").resolve("agent.jar");
    Files.copy(jar, copy);
    return List.of(
        "-javaagent:" + copy + (parts.length > 1 ? "=" + parts[1] : ""), "-Dlazyloop.strict=true");
  }
}
