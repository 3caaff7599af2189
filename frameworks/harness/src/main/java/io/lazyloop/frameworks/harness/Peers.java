package io.lazyloop.frameworks.harness;

import static java.util.Objects.requireNonNull;

import io.lazyloop.testkit.EmptyAgent;
import io.lazyloop.testkit.OtherJdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a measurement compares: one of the names here, {@code lazyloop[=OPTIONS]} or {@code
 * JAR[=OPTIONS]}.
 */
final class Peers {
  static final String STOCK = "stock";
  static final String PLATFORM = "platform";
  static final String EMPTY_AGENT = "empty-agent";
  static final String OTHER_JDK = "other-jdk";
  static final String OTHER_JDK_POLLER3 = "other-jdk-poller3";
  static final String LAZYLOOP = "lazyloop";

  private Peers() {}

  static void requireDistinct(List<String> peers) {
    if (peers.stream().distinct().count() < peers.size()) {
      throw new IllegalArgumentException("a peer is named twice in " + peers);
    }
  }

  static boolean needsOtherJdk(String peer) {
    return peer.equals(OTHER_JDK) || peer.equals(OTHER_JDK_POLLER3);
  }

  /** Throws unless the peer can run on the JDK that was given for it, if it needs one. */
  static void requireJdk(String peer, @Nullable OtherJdk otherJdk) {
    if (needsOtherJdk(peer) && otherJdk == null) {
      throw new IllegalArgumentException("the peer " + peer + " needs --other-jdk");
    } else if (peer.equals(OTHER_JDK_POLLER3) && !requireNonNull(otherJdk).hasPollerPerCarrier()) {
      throw new IllegalArgumentException("the peer " + peer + " needs Linux and JDK 27 or later");
    }
  }

  /** What a published table calls the peer. It names no folder of the machine. */
  static String label(String peer, @Nullable OtherJdk otherJdk) {
    if (needsOtherJdk(peer)) {
      String jdk = "JDK " + requireNonNull(otherJdk).version().feature();
      return peer.equals(OTHER_JDK) ? jdk : jdk + ", `" + OtherJdk.POLLER_PER_CARRIER + "`";
    }
    String[] parts = peer.split("=", 2);
    return Path.of(parts[0]).getFileName() + (parts.length > 1 ? ", `" + parts[1] + "`" : "");
  }

  static List<String> jvmOptions(Rig rig, String peer) throws IOException {
    return switch (peer) {
      case STOCK, OTHER_JDK -> List.of();
      case OTHER_JDK_POLLER3 -> List.of(OtherJdk.POLLER_PER_CARRIER);
      // Each application reads one of the two.
      case PLATFORM -> List.of("-Dworkers=platform", "-Dspring.threads.virtual.enabled=false");
      case EMPTY_AGENT -> {
        Path jar = newJarIn(rig);
        EmptyAgent.writeJar(jar);
        yield List.of("-javaagent:" + jar);
      }
      default -> agentOptions(rig, peer);
    };
  }

  private static List<String> agentOptions(Rig rig, String peer) throws IOException {
    String[] parts = peer.split("=", 2);
    Path jar = parts[0].equals(LAZYLOOP) ? Checkout.AGENT : Path.of(parts[0]).toAbsolutePath();
    if (!Files.isRegularFile(jar)) {
      throw new IllegalArgumentException("bad peer '" + peer + "': there is no " + jar);
    }
    // A copy, so that a rebuild does not change the jar under the JVM. Strict, so that an agent
    // that cannot start is not measured as if it had.
    Path copy = Files.copy(jar, newJarIn(rig));
    return List.of(
        "-javaagent:" + copy + (parts.length > 1 ? "=" + parts[1] : ""), "-Dlazyloop.strict=true");
  }

  private static Path newJarIn(Rig rig) throws IOException {
    return Files.createTempDirectory(rig.folder(), "agent").resolve("agent.jar");
  }
}
