package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.zip.CRC32;

/**
 * A generated project that Maven builds offline, in parallel. Its parent is this checkout's, so it
 * needs only plugins that the checkout's own build has fetched.
 */
final class MavenProject {
  private static final List<String> MODULES = List.of("north", "east", "south");
  private static final String VERSION = "0.1.0";

  private MavenProject() {}

  /** Writes the project into an empty folder, and returns the command that builds it there. */
  static ChildProcess.Builder create(Path folder, int classes, List<String> jvmOptions)
      throws IOException {
    StringJoiner modules = new StringJoiner("</module><module>", "<module>", "</module>");
    for (String module : MODULES) {
      modules.add(module);
      Path sources = Files.createDirectories(folder.resolve(module + "/src/main/java/" + module));
      for (int index = 0; index < classes; index++) {
        Files.writeString(
            sources.resolve("Step" + index + ".java"),
            """
            package %s;
            record Step%d(java.util.List<Step%d> next) {
              long count() { return next.stream().mapToLong(step -> step.count() + 1).sum(); }
            }
            """
                .formatted(module, index, (index + 1) % classes));
      }
      writePom(folder.resolve(module), module, "");
    }
    writePom(folder, "all", "<packaging>pom</packaging><modules>" + modules + "</modules>");

    String home = System.getProperty("maven.home");
    List<String> command = new ArrayList<>();
    command.add(home == null ? "mvn" : Path.of(home, "bin", "mvn").toString());
    command.addAll(List.of("--offline", "--batch-mode", "--threads", "3", "package"));
    command.add("-Dproject.build.outputTimestamp=2020-01-01T00:00:00Z");
    String repository = System.getProperty("maven.repo.local");
    if (repository != null) {
      command.add("-Dmaven.repo.local=" + repository);
    }
    return ChildProcess.of(command)
        .under(
            "env",
            "JAVA_HOME=" + System.getProperty("java.home"),
            "MAVEN_OPTS=" + String.join(" ", jvmOptions));
  }

  private static void writePom(Path folder, String name, String more) throws IOException {
    Files.writeString(
        folder.resolve("pom.xml"),
        """
        <project>
          <modelVersion>4.0.0</modelVersion>
          <parent>
            <groupId>io.lazyloop</groupId>
            <artifactId>lazyloop-parent</artifactId>
            <version>%s</version>
            <relativePath>%s</relativePath>
          </parent>
          <artifactId>%s</artifactId>
          <properties><module.name>%3$s</module.name></properties>
          %s
        </project>
        """
            .formatted(VERSION, folder.toRealPath().relativize(Checkout.ROOT), name, more));
  }

  /** The build is reproducible, so every run must give the same. */
  static String digestOfJars(Path folder) throws IOException {
    CRC32 checksum = new CRC32();
    for (String module : MODULES) {
      Path jar = folder.resolve(module + "/target/" + module + "-" + VERSION + ".jar");
      checksum.update(Files.readAllBytes(jar));
    }
    return "jars with the CRC " + Long.toHexString(checksum.getValue());
  }
}
