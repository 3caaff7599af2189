package io.lazyloop.release;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** A module may depend only on those after it. */
  private static final List<String> ORDER =
      List.of(
          "jmh",
          "stress-tests",
          "samples",
          "agent",
          "io-wrappers",
          "runtime",
          "kqueue-epoll-bridge");

  private static final List<String> LIBRARY =
      List.of("io-wrappers", "runtime", "kqueue-epoll-bridge");

  @Test
  void modulesDependDownwardsOnly() {
    assertThat(Checkout.modules()).containsExactlyInAnyOrderElementsOf(ORDER);
    for (String module : ORDER) {
      List<String> used =
          Checkout.pomValues(module, "dependencies/dependency/artifactId").stream()
              .filter(artifact -> artifact.startsWith("lazyloop-"))
              .map(artifact -> artifact.substring("lazyloop-".length()))
              .toList();
      List<String> below = ORDER.subList(ORDER.indexOf(module) + 1, ORDER.size());
      assertThat(used).as("the dependencies of " + module).isSubsetOf(below);
      assertThat(used.isEmpty()).as(module + " has no dependency").isEqualTo(below.isEmpty());
    }
  }

  /** An application has its own copy of the library, whose loops are not the ones that run. */
  @Test
  void thePublicPackagesNeverReachTheLoopsOrTheBridge() {
    noClasses()
        .that()
        .resideInAnyPackage("io.lazyloop", "io.lazyloop.events..", "io.lazyloop.net..")
        .should()
        .transitivelyDependOnClassesThat()
        .resideInAnyPackage(
            "io.lazyloop.internal.loop..", "io.lazyloop.internal.io..", "io.lazyloop.bridge..")
        .check(classesOf(LIBRARY));
  }

  /** The module path refuses a package that two jars share. */
  @Test
  void noPackageIsSplitBetweenLibraryModules() {
    Set<String> seen = new HashSet<>();
    for (String module : LIBRARY) {
      Set<String> packages =
          classesOf(List.of(module)).stream().map(JavaClass::getPackageName).collect(toSet());
      assertThat(packages).as("the packages of " + module).isNotEmpty().allMatch(seen::add);
    }
  }

  private static JavaClasses classesOf(List<String> modules) {
    return new ClassFileImporter()
        .importPaths(
            modules.stream().map(m -> Checkout.ROOT.resolve(m).resolve("target/classes")).toList());
  }
}
