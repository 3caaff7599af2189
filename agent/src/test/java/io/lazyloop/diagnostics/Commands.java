package io.lazyloop.diagnostics;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Outcome;
import java.io.IOException;
import java.nio.file.Path;

/** The two programs that these tests start: a scenario, and the agent's jar as a tool. */
final class Commands {
  static final Path JAR = Path.of("target", "lazyloop.jar").toAbsolutePath();

  private Commands() {}

  static String agent(String moreOptions) {
    return "-javaagent:" + JAR + "=strict=true,loops=2," + moreOptions;
  }

  static ChildProcess scenario(String name, String... flags) throws IOException {
    return ChildJvm.shortLived().flags(flags).main(Scenarios.class, name).start();
  }

  static Outcome lazyloop(String... arguments) throws IOException {
    return ChildJvm.shortLived().jar(JAR, arguments).run();
  }
}
