package io.lazyloop.release;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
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
          "spring-boot-starter",
          "agent",
          "io-wrappers",
          "runtime",
          "kqueue-epoll-bridge",
          "api",
          "testkit");

  private static final Set<String> LEAVES = Set.of("api", "kqueue-epoll-bridge", "testkit");

  private static final List<String> LIBRARY =
      List.of("api", "io-wrappers", "runtime", "kqueue-epoll-bridge");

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
      assertThat(used.stream().allMatch("testkit"::equals))
          .as(module + " has no dependency but the testkit")
          .isEqualTo(LEAVES.contains(module));
    }
  }

  /** An application has its own copy of the library, so it finds the loops through the agent. */
  @Test
  void theLibraryNeedsOnlyJavaBaseAndJcTools() {
    assertThat(api().requires())
        .filteredOn(
            module -> !module.modifiers().contains(ModuleDescriptor.Requires.Modifier.STATIC))
        .extracting(ModuleDescriptor.Requires::name)
        .containsExactlyInAnyOrder("java.base", "org.jctools.core");
  }

  @Test
  void theLibraryExportsOnlyItsPublicPackages() {
    assertThat(api().exports())
        .filteredOn(export -> !export.isQualified())
        .extracting(ModuleDescriptor.Exports::source)
        .containsExactlyInAnyOrder(
            "io.lazyloop", "io.lazyloop.events", "io.lazyloop.metrics", "io.lazyloop.net");
    assertThat(api().exports())
        .filteredOn(ModuleDescriptor.Exports::isQualified)
        .extracting(export -> export.source() + " to " + export.targets())
        .containsExactly("io.lazyloop.internal.link to [io.lazyloop.spring]");
  }

  /** JCTools' other queues use sun.misc.Unsafe, at which the JVM prints a warning. */
  @Test
  void theLibraryUsesOnlyTheAtomicQueuesOfJcTools() {
    noClasses()
        .should()
        .dependOnClassesThat(
            resideInAPackage("org.jctools..")
                .and(resideOutsideOfPackage("org.jctools.queues.atomic..")))
        .check(classesOf(List.of("api")));
  }

  @Test
  void theLibrarysSharedPartsKnowNoneOfTheirUsers() {
    noClasses()
        .that()
        .resideInAPackage("io.lazyloop.internal")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.lazyloop.internal.*", "io.lazyloop.events", "io.lazyloop.net")
        .check(classesOf(List.of("api")));
  }

  @Test
  void offloadWorkersDoNotKnowTheirPool() {
    noClasses()
        .that()
        .resideInAPackage("io.lazyloop.internal.offload")
        .should()
        .dependOnClassesThat()
        .haveFullyQualifiedName("io.lazyloop.OffloadPool")
        .check(classesOf(List.of("api")));
  }

  @Test
  void theRegistryKnowsNoneOfItsMembers() {
    classes()
        .that()
        .haveNameMatching(".*\\.link\\.(Registry|AgentLink|FlatRecords).*")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("io.lazyloop.internal.link", "java..", "org.jspecify..")
        .check(classesOf(List.of("api")));
  }

  @Test
  void theEngineUsesTheInsidesOfTheJdkInOnePackage() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.lazyloop.agent.jdk..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("jdk.internal..", "sun..")
        .check(classesOf(List.of("agent", "io-wrappers", "runtime", "api")));
  }

  /**
   * A subclass or another agent can take over any method of {@code Thread} but the native ones.
   * Those that are left act for the program as the JDK would, or on the engine's own threads.
   */
  @Test
  void convertedThreadsReadOtherThreadsWithoutCallingThem() {
    assertThat(
            classesOf(List.of("agent")).stream()
                .filter(type -> type.getPackageName().matches(".*\\.(threads|conversion)"))
                .flatMap(type -> type.getCodeUnitAccessesFromSelf().stream())
                .filter(call -> call.getTargetOwner().isEquivalentTo(Thread.class))
                .filter(call -> !call.getName().matches("currentThread|<init>"))
                .map(call -> call.getOriginOwner().getSimpleName() + " " + call.getName()))
        .containsOnly(
            "BlockingCall interrupt",
            "BlockingCall start",
            "HandedCall interrupt",
            "KeeperThread sleep",
            "Twin getStackTrace",
            "Twin getUncaughtExceptionHandler",
            "Twin interrupt",
            "Twin run",
            "Twin start",
            "TwinMethods getContextClassLoader",
            "TwinMethods getUncaughtExceptionHandler",
            "TwinMethods interrupt",
            "TwinMethods setContextClassLoader",
            "TwinMethods setUncaughtExceptionHandler",
            "TwinUsage yield");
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

  private static ModuleDescriptor api() {
    return ModuleFinder.of(Checkout.ROOT.resolve("api/target/classes"))
        .find("io.lazyloop.api")
        .orElseThrow()
        .descriptor();
  }

  private static JavaClasses classesOf(List<String> modules) {
    return new ClassFileImporter()
        .importPaths(
            modules.stream().map(m -> Checkout.ROOT.resolve(m).resolve("target/classes")).toList());
  }
}
