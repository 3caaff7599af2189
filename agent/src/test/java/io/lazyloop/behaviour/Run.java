package io.lazyloop.behaviour;

import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** What this JVM was started with. Skips the io_uring run where the kernel has none to give. */
final class Run implements ExecutionCondition {
  /** The run's name in the build: stock, epoll, io_uring, jdk or stress. */
  static final String NAME = System.getProperty("behaviour.run", "");

  /** More threads than this cannot each have a loop, or one of the JDK's carriers. */
  static final int LOOPS =
      Integer.getInteger("lazyloop.loops", Runtime.getRuntime().availableProcessors());

  /** The flags that put another JVM under the same agent; none on stock. */
  static List<String> agentFlags() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> flag.matches("-javaagent:.*lazyloop.*|-Dlazyloop\\..*"))
        .toList();
  }

  static boolean underAgent() {
    return agentFlags().stream().anyMatch(flag -> flag.startsWith("-javaagent:"));
  }

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    if (NAME.equals("io_uring") && !Libc.allowsIoUring()) {
      String reason = "this system has no io_uring, or refuses it";
      System.out.println("Skipping " + context.getDisplayName() + ": " + reason);
      return ConditionEvaluationResult.disabled(reason);
    }
    return ConditionEvaluationResult.enabled("the backend is available");
  }
}
