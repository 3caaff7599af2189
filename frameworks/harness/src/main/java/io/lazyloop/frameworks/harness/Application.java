package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.function.UnaryOperator;

/** The applications. Each listens on a loopback port of the kernel's choice, and prints it. */
enum Application {
  HELIDON(service("HelidonService")),
  JETTY(service("JettyService")),
  JDK(service("JdkService")),
  BLOCKING(service("BlockingService")),
  VERTX(service("VertxService")),
  GRPC(service("GrpcService")),
  FIXED_ANSWER(service("FixedAnswerService")),
  MICRONAUT(
      besideLibraries(Checkout.MICRONAUT.resolve("micronaut.jar"), "micronaut.MicronautService")),
  QUARKUS(runnable(Checkout.QUARKUS.resolve("quarkus-app/quarkus-run.jar"))),
  SPRING_CATALOGUE(runnable(Checkout.SPRING_CATALOGUE.resolve("spring-catalogue.jar"))),
  SPRING_BOOT(runnable(Checkout.SPRING_BOOT.resolve("shop-plain.jar"))),
  SPRING_BOOT_WITH_STARTER(runnable(Checkout.SPRING_BOOT.resolve("shop-starter.jar")));

  /** The second form is how Quarkus says it. */
  private static final String READY =
      "(?:started on port |Listening on: http://127.0.0.1:)(\\d+)\\D";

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
    return rig.start(name, placement.apply(jvm.command(arguments)), READY);
  }

  /** Throws unless its jar has been built. */
  void requireBuilt() {
    if (!Files.exists(Path.of(arguments.get(1).split(File.pathSeparator, -1)[0]))) {
      throw new IllegalStateException(
          "the application is not built: run 'mvn -Pframeworks,large-stacks -DskipTests package' first");
    }
  }

  /** Whether a system property switches it to platform threads. */
  boolean canUsePlatformThreads() {
    return EnumSet.of(JETTY, JDK, BLOCKING, GRPC, SPRING_BOOT, SPRING_CATALOGUE).contains(this);
  }

  private static List<String> service(String mainClass) {
    return besideLibraries(Checkout.SERVICES.resolve("services.jar"), "services." + mainClass);
  }

  private static List<String> besideLibraries(Path jar, String mainClass) {
    String classPath = jar + File.pathSeparator + jar.resolveSibling("lib") + "/*";
    return List.of("-cp", classPath, "io.lazyloop.frameworks." + mainClass);
  }

  private static List<String> runnable(Path jar) {
    return List.of("-jar", jar.toString());
  }
}
