package io.lazyloop.spring;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * Where Actuator answers probes and scrapes. This reads its properties, because its classes are
 * optional, and have moved between Spring Boot's releases.
 */
final class ProbePaths {
  private static final String ON_THE_MAIN_PORT = "server:";

  private ProbePaths() {}

  static List<String> of(Environment environment) {
    Binder binder = Binder.get(environment);
    String servlet = binder.bind("spring.mvc.servlet.path", String.class).orElse("");
    String base =
        binder.bind("management.endpoints.web.base-path", String.class).orElse("/actuator");
    List<String> paths = new ArrayList<>();
    for (String endpoint : List.of("health", "prometheus")) {
      String mapping = "management.endpoints.web.path-mapping." + endpoint;
      String path = join(servlet, base, binder.bind(mapping, String.class).orElse(endpoint));
      paths.add(path.equals("/") ? path : path + "/**");
    }
    paths.add(join(servlet, "livez"));
    paths.add(join(servlet, "readyz"));
    binder
        .bind("management.endpoint.health.group", Bindable.mapOf(String.class, Group.class))
        .orElse(Map.of())
        .values()
        .stream()
        .map(group -> String.valueOf(group.additionalPath()))
        .filter(path -> path.regionMatches(true, 0, ON_THE_MAIN_PORT, 0, ON_THE_MAIN_PORT.length()))
        .forEach(path -> paths.add(join(servlet, path.substring(ON_THE_MAIN_PORT.length()))));
    return paths;
  }

  /** The one property of a health group that matters here. */
  record Group(@Nullable String additionalPath) {}

  private static String join(String... parts) {
    return ("/" + String.join("/", parts)).replaceAll("/+", "/").replaceFirst("(?<=.)/$", "");
  }
}
