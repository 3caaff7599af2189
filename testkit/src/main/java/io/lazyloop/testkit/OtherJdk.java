package io.lazyloop.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A second JDK, whose stock virtual threads are a peer in a comparison. */
public record OtherJdk(Path home, Runtime.Version version) {
  /** Gives each carrier a poller of its own. */
  public static final String POLLER_PER_CARRIER = "-Djdk.pollerMode=3";

  private static final int FIRST_RELEASE_WITH_POLLER_PER_CARRIER = 27;

  /** Asks the JDK in the folder for its version. */
  public static OtherJdk at(Path home) throws IOException {
    Path java = home.resolve("bin", "java");
    if (!Files.isExecutable(java)) {
      throw new IOException(home + " is not the home of a JDK: it has no bin/java");
    }
    String answer =
        ChildProcess.of(java.toString(), "--full-version")
            .errors(ChildProcess.Errors.SEPARATE)
            .run()
            .succeeded()
            .strip();
    try {
      return new OtherJdk(
          home.toAbsolutePath(),
          Runtime.Version.parse(answer.substring(answer.lastIndexOf(' ') + 1)));
    } catch (IllegalArgumentException e) {
      throw new IOException(java + " gave no version, but: " + answer, e);
    }
  }

  public boolean hasPollerPerCarrier() {
    return Machine.LINUX && version.feature() >= FIRST_RELEASE_WITH_POLLER_PER_CARRIER;
  }
}
