package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.function.UnaryOperator;

/** The applications. Each listens on a loopback port of the kernel's choice, and prints it. */
enum Application {
  HELIDON(service("HelidonService")),
  JETTY(service("JettyService")),
  JDK(service("JdkService")),
  BLOCKING(service("BlockingService")),
  FIXED_ANSWER(service("FixedAnswerService")),
  MICRONAUT(
      besideLibraries(Checkout.MICRONAUT.resolve("micronaut.jar"), "micronaut.MicronautService")),
  SPRING_BOOT(fatJar("shop-plain.jar")),
  SPRING_BOOT_WITH_LANE(fatJar("shop-lane.jar", "--spring.profiles.active=lane"));

  static final List<String> FIXED_HEAP = List.of("-Xms512m", "-Xmx512m");

  @SuppressWarnings("ImmutableEnumChecker") // a copy
  private final List<String> arguments;

  Application(List<String> arguments) {
    this.arguments = List.copyOf(arguments);
  }

  Server start(Rig rig, String name, List<String> jvmOptions)
      throws IOException, InterruptedException {
    return start(
        rig, name, new ChildJvm().flags(FIXED_HEAP).flags(jvmOptions), UnaryOperator.identity());
  }

  Server start(Rig rig, String name, ChildJvm jvm, UnaryOperator<ChildProcess.Builder> placement)
      throws IOException, InterruptedException {
    return rig.start(name, placement.apply(jvm.command(arguments)), "started on port (\\d+)");
  }

  /** Whether a system property switches it to platform threads. */
  boolean canUsePlatformThreads() {
    return EnumSet.of(JETTY, JDK, BLOCKING, SPRING_BOOT).contains(this);
  }

  private static List<String> service(String mainClass) {
    return besideLibraries(Checkout.SERVICES.resolve("services.jar"), "services." + mainClass);
  }

  private static List<String> besideLibraries(Path jar, String mainClass) {
    String classPath = jar + File.pathSeparator + jar.resolveSibling("lib") + "/*";
    return List.of("-cp", classPath, "io.lazyloop.frameworks." + mainClass);
  }

  private static List<String> fatJar(String name, String... options) {
    List<String> arguments = new ArrayList<>();
    arguments.addAll(List.of("-jar", Checkout.SPRING_BOOT.resolve(name).toString()));
    arguments.addAll(List.of(options));
    return arguments;
  }
}
