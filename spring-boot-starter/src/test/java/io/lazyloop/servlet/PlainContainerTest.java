package io.lazyloop.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.List;
import org.apache.catalina.Context;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The filter on Tomcat alone. */
class PlainContainerTest {
  @Test
  void countsAllButProbesHoweverThePathIsSpelled(@TempDir Path folder) throws Exception {
    OverloadFilter filter = new OverloadFilter();
    Tomcat tomcat = new Tomcat();
    tomcat.setSilent(true);
    tomcat.setBaseDir(folder.toString());
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    Context context = tomcat.addContext("", folder.toString());
    Tomcat.addServlet(context, "files", new DefaultServlet()).addMapping("/");
    context.addServletContainerInitializer(
        (_, application) ->
            application.addFilter("overload", filter).addMappingForUrlPatterns(null, false, "/*"),
        null);
    tomcat.start();
    try (HttpClient http = HttpClient.newHttpClient()) {
      for (String path : List.of("/livez", "/health/db", "/health/../orders", "/orders")) {
        URI uri = URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + path);
        http.send(HttpRequest.newBuilder(uri).build(), BodyHandlers.discarding());
      }
      await().until(() -> filter.stats().running() == 0);

      assertThat(filter.stats().completed()).isEqualTo(2);
    } finally {
      tomcat.stop();
      tomcat.destroy();
    }
  }
}
