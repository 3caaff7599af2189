package io.lazyloop.behaviour;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.Outcome;
import io.lazyloop.testkit.Prerequisites;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** What this JVM was started with. The io_uring run requires a kernel that allows rings. */
final class Run implements BeforeAllCallback {
  /** The run's name in the build: stock, epoll, io_uring, jdk, stress, platform or converted. */
  static final String NAME = System.getProperty("behaviour.run", "");

  /** Whether the tests ask for platform threads, which the agent then converts. */
  static final boolean ON_PLATFORM_THREADS = Boolean.getBoolean("behaviour.platform");

  /** More threads than this cannot each have a loop, or one of the JDK's carriers. */
  static final int LOOPS =
      Integer.getInteger("lazyloop.loops", Runtime.getRuntime().availableProcessors());

  static Thread.Builder threadsUnderTest() {
    return ON_PLATFORM_THREADS ? Thread.ofPlatform().daemon() : Thread.ofVirtual();
  }

  /** The flags that put another JVM under the same agent; none on stock. */
  static List<String> agentFlags() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> flag.matches("-javaagent:.*lazyloop.*|-Dlazyloop\\..*"))
        .toList();
  }

  static boolean underAgent() {
    return agentFlags().stream().anyMatch(flag -> flag.startsWith("-javaagent:"));
  }

  /**
   * Runs a class of this suite in another JVM, under the same agent as this one if there is one.
   */
  static Outcome inChildJvm(List<String> flags, Class<?> main, String... arguments)
      throws IOException {
    List<String> all = new ArrayList<>(agentFlags());
    all.add("-Dbehaviour.platform=" + ON_PLATFORM_THREADS);
    all.addAll(flags);
    return ChildJvm.run(all, main, arguments);
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    if (NAME.equals("io_uring") && !Libc.allowsIoUring()) {
      String reason = "this system has no io_uring, refuses it, or has a seccomp filter";
      System.out.println("Cannot run " + context.getDisplayName() + ": " + reason);
      Prerequisites.require(false, reason);
    }
  }
}
