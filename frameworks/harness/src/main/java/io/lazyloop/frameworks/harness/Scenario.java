package io.lazyloop.frameworks.harness;

import static io.lazyloop.frameworks.harness.Application.BLOCKING;
import static io.lazyloop.frameworks.harness.Application.SPRING_BOOT;
import static io.lazyloop.frameworks.harness.Backend.HTTP;
import static io.lazyloop.frameworks.harness.Store.POSTGRESQL;
import static io.lazyloop.frameworks.harness.Store.REDIS;

import io.lazyloop.testkit.load.Load;
import io.lazyloop.testkit.load.Work;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * What is measured: an application, the path that is asked for, the servers behind it, the agent's
 * options and the application's system properties.
 *
 * <p>A scenario whose name ends in {@code PLATFORM} has no virtual thread and the agent's defaults.
 * It shows what the agent costs an application that has nothing to gain from it.
 */
@SuppressWarnings("ImmutableEnumChecker") // The lists are immutable, and a backend has no state.
enum Scenario {
  HELIDON(Application.HELIDON, "/hello/0", List.of(), ""),
  HELIDON_JEDIS(Application.HELIDON, "/count/visits", List.of(REDIS), ""),
  HELIDON_POSTGRES(Application.HELIDON, "/items/42", List.of(POSTGRESQL), ""),
  JDK(Application.JDK, "/hello/0", List.of(), ""),
  JETTY(Application.JETTY, "/hello/0", List.of(), ""),
  JETTY_QUEUED(Application.JETTY, "/hello/0", List.of(), "", "jetty.queued=true"),
  HTTP_CLIENT(BLOCKING, "/call/0", List.of(HTTP), "", "client=jdk-virtual"),
  HTTP_CLIENT_OWN_POOL(BLOCKING, "/call/0", List.of(HTTP), "", "client=jdk"),
  OKHTTP(BLOCKING, "/call/0", List.of(HTTP), "", "client=okhttp"),
  LETTUCE(BLOCKING, "/call/visits", List.of(REDIS), "threads=all", "client=lettuce"),
  SPRING_POSTGRES(SPRING_BOOT, "/items/42", List.of(POSTGRESQL), ""),
  SPRING_REST(SPRING_BOOT, "/quotes/0", List.of(HTTP), ""),
  SPRING_WORKERS(
      SPRING_BOOT, "/hello/0", List.of(), "threads=all", "spring.threads.virtual.enabled=false"),
  SPRING_CATALOGUE(Application.SPRING_CATALOGUE, "/items/42", List.of(POSTGRESQL, REDIS), ""),
  QUARKUS(Application.QUARKUS, "/items/42", List.of(POSTGRESQL), ""),
  MICRONAUT(Application.MICRONAUT, "/items/42", List.of(POSTGRESQL), ""),
  VERTX(Application.VERTX, "/items/42", List.of(POSTGRESQL), ""),
  GRPC(Application.GRPC, "/items/42", List.of(POSTGRESQL), ""),
  GRPC_NIO(
      Application.GRPC,
      "/items/42",
      List.of(POSTGRESQL),
      "",
      "io.grpc.netty.shaded.io.netty.transport.noNative=true"),
  SPRING_MIXED(SPRING_BOOT, Scenario.WORK, List.of(), ""),
  JDK_MIXED(Application.JDK, Scenario.WORK, List.of(), ""),
  JDK_PLATFORM(Application.JDK, "/hello/0", List.of(), "", "workers=platform"),
  JETTY_PLATFORM(Application.JETTY, "/hello/0", List.of(), "", "workers=platform"),
  HTTP_CLIENT_PLATFORM(BLOCKING, "/call/0", List.of(HTTP), "", "client=jdk", "workers=platform"),
  OKHTTP_PLATFORM(BLOCKING, "/call/0", List.of(HTTP), "", "client=okhttp", "workers=platform"),
  HIKARI_PLATFORM(BLOCKING, "/items/42", List.of(POSTGRESQL), "", "workers=platform");

  /** The path that computes. A number of steps follows it. */
  private static final String WORK = "/work/";

  final Application application;
  private final String path;
  final String agentOptions;
  private final List<Backend> backends;
  private final List<String> properties;

  Scenario(
      Application application,
      String path,
      List<Backend> backends,
      String agentOptions,
      String... properties) {
    this.application = application;
    this.path = path;
    this.backends = backends;
    this.agentOptions = agentOptions;
    this.properties = List.of(properties);
  }

  /** Starts the servers behind the application, if any, and returns the application's options. */
  List<String> prepare(Rig rig) throws IOException, InterruptedException {
    List<String> jvmOptions = new ArrayList<>();
    properties.forEach(property -> jvmOptions.add("-D" + property));
    for (Backend backend : backends) {
      jvmOptions.add(backend.start(rig));
    }
    return jvmOptions;
  }

  /** Whether its requests compute, so that some of them can be slow. */
  boolean isMixed() {
    return path.equals(WORK);
  }

  /** Computing is counted in steps, so that a wait for a CPU does not shorten it. */
  Target.Requests requests() {
    boolean grpc = application == Application.GRPC;
    return isMixed()
        ? new Target.Requests(
            WORK + Work.stepsIn(Load.QUICK_WORK), WORK + Work.stepsIn(Load.SLOW_WORK), grpc)
        : new Target.Requests(path, path, grpc);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
