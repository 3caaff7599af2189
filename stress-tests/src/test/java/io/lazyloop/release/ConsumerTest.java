package io.lazyloop.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Releases a copy of the sources into a temporary repository, and builds a project against it. */
class ConsumerTest {
  private static final String VERSION = Checkout.pomValues("", "version").getFirst();
  private static final String DOCUMENTED = "src/test/resources/documented";
  private static final String URL = "https://example.org/project";
  private static final List<Path> LINKS = new ArrayList<>();

  @TempDir static Path temp;

  @BeforeAll
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  static void releaseAndBuildTheConsumer() throws Exception {
    borrowEverythingButLazyloop(Path.of(System.getProperty("localRepository")));

    Path sources = temp.resolve("sources");
    var needed = new ArrayList<>(List.of("pom.xml", ".mvn", "LICENSE", "NOTICE"));
    Checkout.modules().forEach(m -> needed.addAll(List.of(m + "/pom.xml", m + "/src")));
    for (String path : needed) {
      copy(Checkout.ROOT.resolve(path), sources.resolve(path));
    }
    maven(
        sources,
        "-Prelease",
        "-pl",
        "agent",
        "-am",
        "-Dmaven.test.skip",
        "-Drelease.url=" + URL,
        "-Drelease.git=" + URL + ".git",
        "-Drelease.developer=The owner",
        "-Drelease.email=owner@example.org",
        "install");

    copy(Path.of("src/test/resources/consumer"), consumer());
    maven(consumer(), "-Dlazyloop.version=" + VERSION, "package");
    Files.copy(
        consumer().resolve("target/lazyloop-agent.jar"), consumer().resolve("another name.jar"));
  }

  @AfterAll
  static void unlink() throws IOException {
    for (Path link : LINKS) {
      Files.delete(link);
    }
  }

  @Test
  void underTheAgentItRunsOnTheLoopsAndLazyloopPrintsNothing() throws Exception {
    assertThat(java("-javaagent:another name.jar", "-jar", "target/consumer.jar"))
        .matches("a thread ran on lazyloop-carrier-\\d+\na lane ran on lazyloop-carrier-\\d+\n");
  }

  @Test
  void withoutTheAgentItRunsOnTheJdksScheduler() throws Exception {
    assertThat(java("-jar", "target/consumer.jar"))
        .matches("a thread ran on ForkJoinPool\\S+\na lane ran on ForkJoinPool\\S+\n");
  }

  @ParameterizedTest
  @CsvSource({
    "api, io.lazyloop.api, Network",
    "runtime, io.lazyloop.runtime, Library",
    "io-wrappers, io.lazyloop.io, Network"
  })
  void aProgramFromTheDocsCompilesAndRunsOnBothPathsWithAndWithoutTheAgent(
      String module, String name, String program) throws Exception {
    Path out = Files.createDirectory(temp.resolve(module));
    maven(
        consumer(),
        "-Dlazyloop.version=" + VERSION,
        "-Dlazyloop.artifact=lazyloop-" + module,
        "-Dmdep.outputFile=" + out.resolve("jars"),
        "dependency:build-classpath");
    String jars = Files.readString(out.resolve("jars"));
    Path descriptor =
        Files.writeString(
            out.resolve("module-info.java"), "module example { requires " + name + "; }");
    String source = DOCUMENTED + "/example/" + program + ".java";
    javac("-d", out + "/plain", "-cp", jars, "-sourcepath", DOCUMENTED, source);
    javac(
        "-d",
        out + "/modular",
        "-p",
        jars,
        "-sourcepath",
        out + File.pathSeparator + DOCUMENTED,
        descriptor.toString(),
        source);

    String expected =
        """
        503 EXPIRED
        [tea, milk]
        [a line]
        lazyloop-offload-disk-0
        lazyloop-tuner-disk
        io.lazyloop:type=Runtime
        """
            + (program.equals("Network") ? "PING\n" : "");
    String classPath = out + "/plain" + File.pathSeparator + jars;
    String modulePath = out + "/modular" + File.pathSeparator + jars;
    String main = "example." + program;
    String agent = "-javaagent:another name.jar";
    assertThat(java("-cp", classPath, main)).isEqualTo("on stock\n" + expected);
    assertThat(java("-p", modulePath, "-m", "example/" + main)).isEqualTo("on stock\n" + expected);
    assertThat(java(agent, "-p", modulePath, "-m", "example/" + main))
        .isEqualTo("on the loops\n" + expected);
    // The library's own platform threads must stay so even when all others are made green.
    assertThat(java(agent + "=threads=all", "-cp", classPath, main))
        .isEqualTo("on the loops\n" + expected);
  }

  @ParameterizedTest
  @CsvSource({
    "agent, io.lazyloop.agent",
    "api, io.lazyloop.api",
    "io-wrappers, io.lazyloop.io",
    "runtime, io.lazyloop.runtime",
    "kqueue-epoll-bridge, io.lazyloop.bridge"
  })
  void eachArtifactHasWhatMavenCentralRequires(String module, String name) throws IOException {
    assertThat(ModuleFinder.of(artifact(module, ".jar")).find(name)).isPresent();
    assertThat(entries(artifact(module, ".jar"))).contains("META-INF/LICENSE", "META-INF/NOTICE");
    assertThat(entries(artifact(module, "-sources.jar")))
        .anyMatch(entry -> entry.endsWith(".java"));
    assertThat(entries(artifact(module, "-javadoc.jar"))).contains("index.html");

    Path pom = artifact(module, ".pom");
    for (String path :
        List.of("name", "description", "licenses/license/name", "developers/developer/name")) {
      assertThat(Checkout.pomValues(pom, path)).as(path).singleElement().asString().isNotBlank();
    }
    assertThat(Checkout.pomValues(pom, "url")).containsExactly(URL);
    assertThat(Checkout.pomValues(pom, "scm/connection"))
        .containsExactly("scm:git:" + URL + ".git");
    assertThat(Files.readString(pom)).doesNotContain("${");
  }

  @Test
  void theAgentBringsNoDependency() {
    assertThat(Checkout.pomValues(artifact("agent", ".pom"), "dependencies/dependency")).isEmpty();
  }

  /** Comparing two whole builds takes too long for every run, and is left to the workflow. */
  @ParameterizedTest
  @ValueSource(strings = {".jar", "-sources.jar", "-javadoc.jar"})
  void noJarRecordsTheTimeOfItsBuild(String ending) throws IOException {
    for (String module : List.of("agent", "api", "runtime")) {
      try (var jar = new JarFile(artifact(module, ending).toFile())) {
        assertThat(jar.stream().map(entry -> entry.getTimeLocal().getYear())).containsOnly(2000);
      }
    }
  }

  /** Links spare a download of every plugin, and keep this release out of the user's repository. */
  private static void borrowEverythingButLazyloop(Path usersRepository) throws IOException {
    Files.createDirectories(repository().resolve("io/lazyloop"));
    for (String parent : List.of("", "io")) {
      Path folder = usersRepository.resolve(parent);
      try (Stream<Path> groups = Files.exists(folder) ? Files.list(folder) : Stream.empty()) {
        for (Path group : groups.toList()) {
          Path link = repository().resolve(usersRepository.relativize(group));
          if (Files.notExists(link)) {
            LINKS.add(Files.createSymbolicLink(link, group));
          }
        }
      }
    }
  }

  private static Path repository() {
    return temp.resolve("repository");
  }

  private static Path consumer() {
    return temp.resolve("consumer");
  }

  private static Path artifact(String module, String ending) {
    String id = "lazyloop-" + module;
    return repository().resolve("io/lazyloop", id, VERSION, id + "-" + VERSION + ending);
  }

  private static List<String> entries(Path jar) throws IOException {
    try (var file = new JarFile(jar.toFile())) {
      return file.stream().map(JarEntry::getName).toList();
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> paths = Files.exists(from) ? Files.walk(from) : Stream.empty()) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        Path target = to.resolve(from.relativize(file));
        Files.createDirectories(target.getParent());
        Files.copy(file, target);
      }
    }
  }

  private static void maven(Path project, String... arguments) throws Exception {
    run(
        ChildProcess.of(arguments)
            .under("mvn", "-B", "-q", "-Dmaven.repo.local=" + repository())
            .in(project)
            .variable("JAVA_HOME", System.getProperty("java.home"))
            .patience(Duration.ofMinutes(9)));
  }

  private static void javac(String... arguments) {
    var messages = new StringWriter();
    var writer = new PrintWriter(messages);
    int status = ToolProvider.findFirst("javac").orElseThrow().run(writer, writer, arguments);
    assertThat(status).as("%s", messages).isZero();
    assertThat(messages.toString()).as("javac's warnings").isEmpty();
  }

  private static String java(String... arguments) throws Exception {
    return run(new ChildJvm().command(List.of(arguments)).in(consumer()));
  }

  private static String run(ChildProcess.Builder program) throws IOException {
    return program.withoutVariables("JAVA_TOOL_OPTIONS").run().succeeded();
  }
}
