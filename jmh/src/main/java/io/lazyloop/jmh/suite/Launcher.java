package io.lazyloop.jmh.suite;

import static java.util.Objects.requireNonNull;

import io.lazyloop.jmh.servers.LibraryServer;
import io.lazyloop.jmh.servers.NettyServer;
import io.lazyloop.jmh.servers.Service;
import io.lazyloop.jmh.servers.ThreadServer;
import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.ChildProcess.Errors;
import io.lazyloop.testkit.EmptyAgent;
import io.lazyloop.testkit.Machine;
import io.lazyloop.testkit.OtherJdk;
import io.lazyloop.testkit.Pinning;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.uring.IoUring;
import io.netty.util.Version;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Knows how to start each peer, and owns the temporary files that they need. */
final class Launcher implements Closeable {
  /** Named, since a JVM on one CPU would choose another collector. */
  private static final List<String> HEAP = List.of("-XX:+UseG1GC", "-Xms512m", "-Xmx512m");

  private final String agentArgument;
  private final @Nullable OtherJdk otherJdk;
  private final Path scratch;

  /** The files go under the given folder: {@code /tmp} may be in memory, and refuse direct I/O. */
  Launcher(Path agent, String agentOptions, @Nullable OtherJdk otherJdk, Path folder)
      throws IOException {
    this.otherJdk = otherJdk;
    // Without strict, an agent that cannot serve this JVM would be measured as stock.
    agentArgument = agent + "=strict=true" + (agentOptions.isEmpty() ? "" : "," + agentOptions);
    scratch = Files.createTempDirectory(folder, "scratch").toAbsolutePath();
    EmptyAgent.writeJar(scratchFile("empty-agent.jar"));
  }

  Path scratchFile(String name) {
    return scratch.resolve(name);
  }

  /** Why the peer cannot run here, if it cannot. */
  static Optional<String> obstacle(Peer peer, @Nullable OtherJdk otherJdk) {
    if (peer.needsOtherJdk() && otherJdk == null) {
      return Optional.of("it needs --other-jdk");
    }
    return switch (peer) {
      case OTHER_JDK_POLLER3 ->
          requireNonNull(otherJdk).hasPollerPerCarrier()
              ? Optional.empty()
              : Optional.of("it needs Linux and JDK 27 or later");
      case NETTY_EPOLL -> Optional.ofNullable(Epoll.unavailabilityCause()).map(String::valueOf);
      case NETTY_URING -> Optional.ofNullable(IoUring.unavailabilityCause()).map(String::valueOf);
      case GO ->
          Machine.LINUX && Machine.isOnPath("go")
              ? Optional.empty()
              : Optional.of("it needs Linux and go on PATH");
      default -> Optional.empty();
    };
  }

  /** Later options win, so a caller can append its own heap. */
  List<String> jvmOptions(Peer peer) {
    var options = new ArrayList<>(HEAP);
    if (peer.needsAgent()) {
      options.add("-javaagent:" + agentArgument);
    } else if (peer == Peer.EMPTY_AGENT) {
      options.add("-javaagent:" + scratchFile("empty-agent.jar"));
    } else if (peer == Peer.OTHER_JDK_POLLER3) {
      options.add(OtherJdk.POLLER_PER_CARRIER);
    }
    return options;
  }

  Path homeOf(Peer peer) {
    return peer.needsOtherJdk()
        ? requireNonNull(otherJdk).home()
        : Path.of(System.getProperty("java.home"));
  }

  /** Describes a JVM of the peer whose output is read as answers. */
  ChildProcess.Builder jvm(Peer peer, List<String> options, Class<?> main, String... arguments) {
    return ChildJvm.answering(options)
        .home(homeOf(peer))
        .main(main, arguments)
        .errors(Errors.INHERITED)
        .named(peer.toString());
  }

  static String threadsOf(Peer peer) {
    return peer == Peer.PLATFORM ? "platform" : "virtual";
  }

  ChildProcess.Builder server(Peer peer, Service service, String argument) throws IOException {
    List<String> options = jvmOptions(peer);
    // A short warm-up leaves much of the heap untouched, and a virtual machine's first touch of a
    // page can cost more than a request.
    options.add("-XX:+AlwaysPreTouch");
    ChildProcess.Builder server =
        switch (peer) {
          case GO ->
              ChildProcess.of(goServer().toString(), service.name(), argument)
                  .errors(Errors.INHERITED);
          case NETTY_EPOLL, NETTY_URING -> {
            // Netty's fast paths use Unsafe, and on JDK 25 only when it is allowed in so many
            // words.
            options.add("--sun-misc-unsafe-memory-access=allow");
            options.add("-Dio.netty.leakDetection.level=disabled");
            String transport = peer == Peer.NETTY_EPOLL ? "epoll" : "io_uring";
            yield jvm(peer, options, NettyServer.class, transport, service.name(), argument);
          }
          case LAZYLOOP_SERVER -> jvm(peer, options, LibraryServer.class);
          default ->
              jvm(peer, options, ThreadServer.class, threadsOf(peer), service.name(), argument);
        };
    return server.named(peer.toString());
  }

  private Path goServer() throws IOException {
    Path program = scratchFile("go-server");
    if (Files.notExists(program)) {
      Path source = scratchFile("server.go");
      try (InputStream text = requireNonNull(Launcher.class.getResourceAsStream("server.go"))) {
        Files.copy(text, source);
      }
      ChildProcess.of("go", "build", "-o", program.toString(), source.toString())
          .variable("CGO_ENABLED", "0")
          .patience(Duration.ofMinutes(5))
          .run()
          .succeeded();
    }
    return program;
  }

  /** Says what the figures of a report stand on. */
  static String describeMachine(String agentOptions) throws IOException {
    var parts = new ArrayList<>(List.of(Machine.describe()));
    Version.identify().values().stream()
        .findAny()
        .ifPresent(netty -> parts.add("Netty " + netty.artifactVersion()));
    if (obstacle(Peer.GO, null).isEmpty()) {
      parts.add(ChildProcess.of("go", "env", "GOVERSION").run().succeeded().strip());
    }
    return "Measured on "
        + String.join(", ", parts)
        + (agentOptions.isEmpty() ? "" : ", agent options `" + agentOptions + "`")
        + (Pinning.isPossible() ? ".\n" : ". Nothing could be pinned: \"one CPU\" means all.\n");
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> files = Files.walk(scratch)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
