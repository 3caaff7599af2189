package io.lazyloop.frameworks.harness;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What is measured: an application, the path that is asked for, and the database behind it. */
enum Scenario {
  HELIDON(Application.HELIDON, "/hello/0", null, 30),
  HELIDON_JEDIS(Application.HELIDON, "/count/visits", Store.REDIS, 30),
  HELIDON_POSTGRES(Application.HELIDON, "/items/42", Store.POSTGRESQL, 30),
  SPRING_POSTGRES(Application.SPRING_BOOT, "/items/42", Store.POSTGRESQL, 60),
  JETTY(Application.JETTY, "/hello/0", null, 30),
  JDK(Application.JDK, "/hello/0", null, 30);

  final Application application;
  final String path;
  final @Nullable Store store;

  /** About how long the compiler takes to settle on two cores under load. */
  final int warmSeconds;

  Scenario(Application application, String path, @Nullable Store store, int warmSeconds) {
    this.application = application;
    this.path = path;
    this.store = store;
    this.warmSeconds = warmSeconds;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
