package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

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

  @SuppressWarnings("ImmutableEnumChecker") // a copy
  private final List<String> arguments;

  Application(List<String> arguments) {
    this.arguments = List.copyOf(arguments);
  }

  Server start(Rig rig, String name, List<String> jvmOptions)
      throws IOException, InterruptedException {
    ChildJvm jvm = new ChildJvm().flags("-Xms512m", "-Xmx512m").flags(jvmOptions);
    return rig.start(name, jvm.command(arguments), "started on port (\\d+)");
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
