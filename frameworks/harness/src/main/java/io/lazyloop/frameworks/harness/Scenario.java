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
import org.jspecify.annotations.Nullable;

/**
 * What is measured: an application, the path that is asked for, the server behind it, the agent's
 * options and the application's system properties.
 *
 * <p>A scenario whose name ends in {@code PLATFORM} has no virtual thread and the agent's defaults.
 * It shows what the agent costs an application that has nothing to gain from it.
 */
@SuppressWarnings("ImmutableEnumChecker") // The list is a copy, and a backend has no state.
enum Scenario {
  HELIDON(Application.HELIDON, "/hello/0", null, ""),
  HELIDON_JEDIS(Application.HELIDON, "/count/visits", REDIS, ""),
  HELIDON_POSTGRES(Application.HELIDON, "/items/42", POSTGRESQL, ""),
  JDK(Application.JDK, "/hello/0", null, ""),
  JETTY(Application.JETTY, "/hello/0", null, ""),
  JETTY_QUEUED(Application.JETTY, "/hello/0", null, "", "jetty.queued=true"),
  HTTP_CLIENT(BLOCKING, "/call/0", HTTP, "", "client=jdk-virtual"),
  HTTP_CLIENT_OWN_POOL(BLOCKING, "/call/0", HTTP, "", "client=jdk"),
  OKHTTP(BLOCKING, "/call/0", HTTP, "", "client=okhttp"),
  LETTUCE(BLOCKING, "/call/visits", REDIS, "threads=all", "client=lettuce"),
  SPRING_POSTGRES(SPRING_BOOT, "/items/42", POSTGRESQL, ""),
  SPRING_REST(SPRING_BOOT, "/quotes/0", HTTP, ""),
  SPRING_WORKERS(
      SPRING_BOOT, "/hello/0", null, "threads=all", "spring.threads.virtual.enabled=false"),
  SPRING_MIXED(SPRING_BOOT, Scenario.WORK, null, ""),
  JDK_MIXED(Application.JDK, Scenario.WORK, null, ""),
  JDK_PLATFORM(Application.JDK, "/hello/0", null, "", "workers=platform"),
  JETTY_PLATFORM(Application.JETTY, "/hello/0", null, "", "workers=platform"),
  HTTP_CLIENT_PLATFORM(BLOCKING, "/call/0", HTTP, "", "client=jdk", "workers=platform"),
  OKHTTP_PLATFORM(BLOCKING, "/call/0", HTTP, "", "client=okhttp", "workers=platform"),
  HIKARI_PLATFORM(BLOCKING, "/items/42", POSTGRESQL, "", "workers=platform");

  /** The path that computes. A number of steps follows it. */
  private static final String WORK = "/work/";

  final Application application;
  private final String path;
  final String agentOptions;
  private final @Nullable Backend backend;
  private final List<String> properties;

  Scenario(
      Application application,
      String path,
      @Nullable Backend backend,
      String agentOptions,
      String... properties) {
    this.application = application;
    this.path = path;
    this.backend = backend;
    this.agentOptions = agentOptions;
    this.properties = List.of(properties);
  }

  /** Starts the server behind the application, if any, and returns the application's options. */
  List<String> prepare(Rig rig) throws IOException, InterruptedException {
    List<String> jvmOptions = new ArrayList<>();
    properties.forEach(property -> jvmOptions.add("-D" + property));
    if (backend != null) {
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
    return isMixed()
        ? new Target.Requests(
            WORK + Work.stepsIn(Load.QUICK_WORK), WORK + Work.stepsIn(Load.SLOW_WORK))
        : new Target.Requests(path, path);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
