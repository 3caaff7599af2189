package io.lazyloop.frameworks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both agents change {@code VirtualThread}, so each must survive the other's coming second. */
class OpenTelemetryIT extends UnderAgent {
  private static final String TRACER =
      "-javaagent:" + Checkout.HARNESS.resolve("opentelemetry-javaagent.jar");

  @ParameterizedTest(name = "lazyloop first: {0}")
  @ValueSource(booleans = {true, false})
  void eachRequestHasItsOwnSpans(boolean lazyloopFirst) throws Exception {
    Server upstream = start(Application.HELIDON, AGENT);
    Server traced =
        start(
            Application.JDK,
            lazyloopFirst ? AGENT : TRACER,
            lazyloopFirst ? TRACER : AGENT,
            "-Dclient=jdk-relay",
            "-Dupstream.port=" + upstream.port(),
            // Spans go to the output, and nothing leaves the process or asks about the host.
            "-Dotel.traces.exporter=console",
            "-Dotel.metrics.exporter=none",
            "-Dotel.logs.exporter=none",
            "-Dotel.java.enabled.resource.providers="
                + "io.opentelemetry.instrumentation.resources.OsResourceProvider");

    fromManyClients(
        CLIENTS,
        number ->
            send(
                HttpRequest.newBuilder(traced.uri("/call/" + number))
                    .header("traceparent", "00-" + traceId(number) + "-00000000000000ff-01")
                    .POST(BodyPublishers.ofString("body"))));

    for (int number = 0; number < CLIENTS; number++) {
      // The client's span has the trace only if the context stayed with its request's thread.
      awaitSpan(traced, traceId(number) + " \\w+ CLIENT ");
      awaitSpan(traced, traceId(number) + " \\w+ SERVER .*url.path=/call/" + number + "\\b");
    }
    assertThat(traced.output().lines().filter(line -> line.contains(" CLIENT "))).hasSize(CLIENTS);
    assertStopsCleanly(traced);
  }

  /** A server's span ends after its answer has left. */
  private static void awaitSpan(Server server, String span) throws Exception {
    var isSpan = Pattern.compile(span).asPredicate();
    for (int looks = 0; looks < 200 && !isSpan.test(server.output()); looks++) {
      Thread.sleep(50);
    }
    assertThat(server.output()).containsPattern(span);
  }

  private static String traceId(int number) {
    return "%032x".formatted(number + 1);
  }
}
