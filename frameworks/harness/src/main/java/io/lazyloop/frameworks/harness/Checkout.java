package io.lazyloop.frameworks.harness;

import java.nio.file.Path;

/** Where the build leaves the jars. The system property {@code checkout} names its root. */
final class Checkout {
  static final Path ROOT =
      Path.of(System.getProperty("checkout", ".")).toAbsolutePath().normalize();

  static final Path AGENT = ROOT.resolve("agent/target/lazyloop.jar");
  static final Path SERVICES = ROOT.resolve("frameworks/services/target");
  static final Path PROGRAMS = ROOT.resolve("frameworks/programs/target");
  static final Path SPRING_BOOT = ROOT.resolve("frameworks/spring-boot/target");
  static final Path MICRONAUT = ROOT.resolve("frameworks/micronaut/target");
  static final Path QUARKUS = ROOT.resolve("frameworks/quarkus/target");
  static final Path SPRING_CATALOGUE = ROOT.resolve("frameworks/spring-catalogue/target");
  static final Path HARNESS = ROOT.resolve("frameworks/harness/target");

  private Checkout() {}
}
