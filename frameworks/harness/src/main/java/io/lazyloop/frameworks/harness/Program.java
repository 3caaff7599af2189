package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Programs that were written for platform threads. Each does a given amount of work, and ends. */
enum Program {
  KAFKA(120_000),
  ZOOKEEPER(20_000),
  GRPC_NIO(20_000),
  GRPC_EPOLL(20_000),
  MAVEN(300);

  /** The shell's {@code times} prints its own CPU times, and on a second line its children's. */
  private static final String TIMED = "\"$@\" && times";

  private static final Pattern TIMES =
      Pattern.compile("(\\d+)m([\\d.]+)s (\\d+)m([\\d.]+)s\\s*\\z");
  private static final Pattern RESULT = Pattern.compile("(?m)^Result: (.*)");

  /** A size at which the work outweighs the start. */
  final int measuredSize;

  /**
   * A run that ended by itself, with success.
   *
   * @param result what it has made, which must not depend on its threads
   */
  record Run(String result, double cpuSeconds, String output) {}

  Program(int measuredSize) {
    this.measuredSize = measuredSize;
  }

  /**
   * Runs it in an empty folder.
   *
   * @param size messages for each of four clients, or classes in each of Maven's modules
   */
  Run run(Rig rig, int size, List<String> jvmOptions) throws IOException {
    Path folder = Files.createTempDirectory(rig.folder(), toString());
    ChildJvm jvm = new ChildJvm().flags("-Xmx512m").flags(jvmOptions);
    ChildProcess.Builder program =
        switch (this) {
          case KAFKA -> main(jvm, "KafkaProgram", size);
          case ZOOKEEPER -> main(jvm, "ZooKeeperProgram", size);
          case GRPC_NIO ->
              main(
                  jvm.flags("-Dio.grpc.netty.shaded.io.netty.transport.noNative=true"),
                  "GrpcProgram",
                  size);
          case GRPC_EPOLL -> main(jvm, "GrpcProgram", size);
          case MAVEN -> MavenProject.create(folder, size, jvmOptions);
        };
    Duration limit = Duration.ofMinutes(2 + 8L * size / measuredSize);
    String output = rig.runIn(folder, limit, program.under("sh", "-c", TIMED, "sh"), "");
    String result =
        this == MAVEN ? MavenProject.digestOfJars(folder) : find(RESULT, output).group(1);
    Matcher times = find(TIMES, output);
    return new Run(result, seconds(times, 1) + seconds(times, 3), output);
  }

  static ChildProcess.Builder main(ChildJvm jvm, String mainClass, int size) {
    String classPath =
        Checkout.PROGRAMS.resolve("programs.jar")
            + File.pathSeparator
            + Checkout.PROGRAMS.resolve("lib")
            + "/*";
    return jvm.flags("--enable-native-access=ALL-UNNAMED")
        .classPath(classPath)
        .main("io.lazyloop.frameworks.programs." + mainClass, Integer.toString(size));
  }

  private static Matcher find(Pattern pattern, String output) throws IOException {
    Matcher found = pattern.matcher(output);
    if (!found.find()) {
      throw new IOException("nothing matches " + pattern + " in:\n" + output);
    }
    return found;
  }

  private static double seconds(Matcher times, int minutesGroup) {
    return 60 * Double.parseDouble(times.group(minutesGroup))
        + Double.parseDouble(times.group(minutesGroup + 1));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
