package io.lazyloop.testkit;

import io.lazyloop.testkit.ChildProcess.Errors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Builds the command of another JVM, by default with this one's Java and class path. */
public final class ChildJvm {
  private final List<String> flags = new ArrayList<>();
  private Path home = Path.of(System.getProperty("java.home"));
  private String classPath = System.getProperty("java.class.path");

  /** Starts with the flags of a JVM that lives for seconds, which C2 and G1 would only slow. */
  public static ChildJvm shortLived() {
    return new ChildJvm().flags("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
  }

  /** Runs a class of the calling tests to its end, in a short-lived JVM. */
  public static Outcome run(List<String> flags, Class<?> main, String... arguments)
      throws IOException {
    ChildJvm jvm = shortLived().flags("--enable-native-access=ALL-UNNAMED");
    return jvm.flags(flags).main(main, arguments).run();
  }

  /** Describes a JVM whose output is read as answers, and so must hold nothing of the JVM's own. */
  public static ChildProcess.Builder answering(
      List<String> flags, Class<?> main, String... arguments) {
    return answering(flags).main(main, arguments).errors(Errors.INHERITED);
  }

  /** Starts with the flags of such a JVM. */
  public static ChildJvm answering(List<String> flags) {
    return new ChildJvm()
        .flags("-Xlog:disable", "-Xlog:all=warning:stderr", "-XX:+DisplayVMOutputToStderr")
        .flags("--enable-native-access=ALL-UNNAMED")
        .flags(flags);
  }

  public ChildJvm flags(String... more) {
    return flags(List.of(more));
  }

  public ChildJvm flags(List<String> more) {
    flags.addAll(more);
    return this;
  }

  public ChildJvm agent(Path jar, String options) {
    return flags("-javaagent:" + jar + (options.isEmpty() ? "" : "=" + options));
  }

  public ChildJvm home(Path jdk) {
    home = jdk;
    return this;
  }

  public ChildJvm classPath(String classPath) {
    this.classPath = classPath;
    return this;
  }

  public ChildProcess.Builder main(Class<?> main, String... arguments) {
    return main(main.getName(), arguments);
  }

  public ChildProcess.Builder main(String main, String... arguments) {
    return command(List.of("-cp", classPath, main), arguments);
  }

  public ChildProcess.Builder jar(Path jar, String... arguments) {
    return command(List.of("-jar", jar.toString()), arguments);
  }

  /** Describes the JVM with these words after its flags, and no class path. */
  public ChildProcess.Builder command(List<String> program, String... arguments) {
    var command = new ArrayList<>(List.of(home.resolve("bin", "java").toString()));
    command.addAll(flags);
    command.addAll(program);
    command.addAll(List.of(arguments));
    // A class path can run to pages.
    return ChildProcess.of(command).named(String.join(" ", command).replace(classPath, "..."));
  }
}
