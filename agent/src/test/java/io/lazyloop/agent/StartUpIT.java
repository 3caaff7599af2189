package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Provider;
import java.security.SecureRandomSpi;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The packaged agent gets in, or stays out, without disturbing the application. */
class StartUpIT {
  /** A program that any Java can run. */
  private static final String LAUNCHER = "io.lazyloop.agent.Main";

  @TempDir Path folder;

  @Test
  void itWorksSilentlyUnderAnyNameAndTheFirstOfTwoCounts() throws Exception {
    Path copy = Files.createDirectory(folder.resolve("my tools #1 (100%)")).resolve("an agent.bin");
    Files.copy(Launch.JAR, copy);
    Launch twice = new Launch().agent(copy, "loops=3").agent(Launch.JAR, "loops=4");
    assertThat(twice.probe("loops").quietly()).isEqualTo("lazyloop 3");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void anOlderJdkRunsAsStockAfterOneLineUnlessStrict() throws Exception {
    Path older = olderJdk();
    Launch.Ended lenient = Launch.withAgent("newer-jdk=try").on(older).run(LAUNCHER, "--version");
    assertThat(lenient.line()).contains("needs JDK 25", "runs as stock");
    assertThat(lenient.out()).startsWith("lazyloop ");
    assertThat(Launch.withAgent("strict=true").on(older).run(LAUNCHER, "--version").refusal())
        .contains("needs JDK 25", "strict=true");
    assertThat(new Launch().classPath(Launch.JAR).on(older).run(LAUNCHER, "check").refusal())
        .contains("not served: it needs JDK 25");
  }

  private static Path olderJdk() throws IOException {
    Path installed = Path.of("/usr/lib/jvm");
    List<Path> older = new ArrayList<>();
    try (Stream<Path> homes = Files.exists(installed) ? Files.list(installed) : Stream.empty()) {
      for (Path home : homes.sorted().toList()) {
        Path release = home.resolve("release");
        if (Files.exists(release)
            && Files.readString(release).matches("(?s).*JAVA_VERSION=\"(1[0-9.]|2[0-4]).*")) {
          older.add(home);
        }
      }
    }
    Prerequisites.require(!older.isEmpty(), "no Java older than 25 is in " + installed);
    return older.getFirst();
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
  void itStartsNoPublicLinkerAndOnTheJdkOfTheBuildWritesNoHooks() throws Exception {
    Path log = folder.resolve("classes.log");
    Launch.withAgent("strict=true").flags("-Xlog:class+load:file=" + log).probe("loops").quietly();
    String loaded = Files.readString(log);
    assertThat(loaded)
        .contains("hooks.HookInstaller ", "bridge.Libc ")
        .doesNotContain("abi.AbstractLinker ");
    if (System.getProperty("java.runtime.version").equals(System.getProperty("build.jdk"))) {
      assertThat(loaded).doesNotContain("hooks.HookWriter ", "Gateway$Writer ");
    } else {
      assertThat(System.getProperty("build.jdk")).as("the version of Maven's JDK").isNotBlank();
    }
  }

  /**
   * Linking, or initialising a class, could overflow an application's stack, or stall its loop.
   * Under the processor's other name the agent takes the public linker, as it does on other
   * processors.
   */
  @ParameterizedTest
  @CsvSource({"amd64, DirectFunction", "x86_64, PortableFunction"})
  @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
  void noSystemCallLoadsAClassOnceTheApplicationRuns(String arch, String linked) throws Exception {
    Path log = folder.resolve("causes.log");
    Launch.withAgent("strict=true")
        .flags("-Xlog:class+load+cause:file=" + log + ":none", "-XX:LogClassLoadingCauseFor=*")
        .flags("-Dos.arch=" + arch)
        .probe("systemCalls")
        .quietly();
    String marker = "Java stack when loading ";
    String causes = Files.readString(log);
    int main = causes.indexOf(marker + Probes.class.getName() + ":");
    assertThat(causes.substring(0, main)).contains("bridge.Syscalls.", linked + ".callWithErrno");
    assertThat(causes.substring(main).split(marker))
        .noneMatch(cause -> cause.matches("(?s).*\\.(bridge|CarrierBuffers)[.:].*"))
        .noneMatch(cause -> cause.contains("IoInternals.copy"));
  }

  @Test
  void nothingIsOpenedToTheApplication() throws Exception {
    assertThat(Launch.withAgent("strict=true").probe("access").quietly())
        .isEqualTo(new Launch().probe("access").quietly())
        .endsWith("native false");
    assertThat(Launch.withAgent("").probe("openEngine").quietly()).isEqualTo("[]");
  }

  /** JDK 26 can crash if a class is unloaded while its flight recorder starts. */
  @ParameterizedTest
  @CsvSource({"strict=true", "threads=all"})
  void itLeavesNoClassToUnload(String options) throws Exception {
    assertThat(Launch.withAgent(options).probe("unloadedClasses").quietly()).isEqualTo("0");
  }

  @Test
  void theApplicationKeepsItsOwnLibraries() throws Exception {
    try (ZipFile jar = new ZipFile(Launch.JAR.toFile())) {
      assertThat(jar.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".class")))
          .isNotEmpty()
          .allMatch(name -> name.startsWith("io/lazyloop/agent/"));
    }
    assertThat(Launch.withAgent("loops=3").withLibraries().probe("libraries").quietly())
        .isEqualTo("lazyloop 3");
  }

  @Test
  void mainCanStillChooseIpv4() throws Exception {
    assertThat(Launch.withAgent("strict=true").probe("ipv4").quietly()).isEqualTo("IPv4 only");
  }

  @Test
  void aProviderInTheSecurityFileServesUuids() throws Exception {
    Path security =
        Files.writeString(
            folder.resolve("java.security"),
            "security.provider.1=" + Sevens.class.getName() + "\nsecurity.provider.2=SUN\n");
    assertThat(
            Launch.withAgent("strict=true")
                .flags("-Djava.security.properties=" + security)
                .probe("uuid")
                .quietly())
        .isEqualTo("77777777-7777-4777-b777-777777777777");
  }

  public static final class Sevens extends Provider {
    private static final long serialVersionUID = 1;

    public Sevens() {
      super("Sevens", "1", "takes the name of the JDK's own generator");
      put("SecureRandom.NativePRNG", Generator.class.getName());
    }

    public static final class Generator extends SecureRandomSpi {
      private static final long serialVersionUID = 1;

      @Override
      protected void engineNextBytes(byte[] bytes) {
        Arrays.fill(bytes, (byte) 0x77);
      }

      @Override
      protected byte[] engineGenerateSeed(int length) {
        throw new UnsupportedOperationException();
      }

      @Override
      protected void engineSetSeed(byte[] seed) {}
    }
  }
}
