package io.lazyloop.faults;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import java.time.Duration;
import java.util.List;

/** The settings of a JVM that suffers faults. */
final class FaultJvm {
  private FaultJvm() {}

  /** The flag for the packaged agent, with these options. */
  static String agent(String options) {
    return "-javaagent:" + System.getProperty("faults.agent") + "=" + options;
  }

  static ChildProcess.Builder of(List<String> flags, Class<?> main, List<String> arguments) {
    return new ChildJvm()
        .flags("-Xmx256m", "-Xlog:os+thread=off", "--enable-native-access=ALL-UNNAMED")
        // The faults are made with native code, which would keep every file read in place.
        .flags("-Dlazyloop.internal.ignoreNativeCode=true")
        .flags(flags)
        .classPath("target/test-classes")
        .main(main, arguments.toArray(String[]::new))
        .variable("LC_MESSAGES", "C")
        .patience(Duration.ofSeconds(150));
  }
}
