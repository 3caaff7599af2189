package io.lazyloop.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.lazyloop.LaneStats;
import io.lazyloop.servlet.OverloadFilter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** An application on Tomcat that has one slot, and no code for the starter. */
class StarterTest {
  private static final BlockingQueue<DeferredResult<String>> DEFERRED = new LinkedBlockingQueue<>();
  private static final BlockingQueue<SseEmitter> STREAMS = new LinkedBlockingQueue<>();
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static ConfigurableApplicationContext context;

  @EnableAutoConfiguration
  @RestController
  static class Routes {
    @GetMapping({"/hello", "/open/door"})
    String hello() {
      return "hello";
    }

    @GetMapping("/broken")
    String broken() {
      throw new IllegalStateException("as the test wants");
    }

    @GetMapping("/deferred")
    DeferredResult<String> deferred() {
      var result = new DeferredResult<String>();
      DEFERRED.add(result);
      return result;
    }

    @GetMapping("/stream")
    SseEmitter stream() {
      var stream = new SseEmitter();
      STREAMS.add(stream);
      return stream;
    }
  }

  private static ConfigurableApplicationContext start(String... settings) {
    var arguments = new ArrayList<>(List.of(settings));
    arguments.addAll(
        List.of(
            "--server.port=0",
            "--server.address=127.0.0.1",
            "--logging.level.root=off",
            "--spring.main.banner-mode=off",
            "--spring.threads.virtual.enabled=true"));
    return SpringApplication.run(Routes.class, arguments.toArray(String[]::new));
  }

  @BeforeAll
  static void startWithOneSlot() {
    context =
        start(
            "--lazyloop.overload.max-concurrency=1",
            "--lazyloop.overload.retry-after=3",
            "--lazyloop.overload.exempt=/open/**",
            "--management.endpoints.web.base-path=/manage",
            "--management.endpoint.health.probes.enabled=true",
            "--management.endpoint.health.group.readiness.additional-path=server:/up");
  }

  @AfterAll
  static void stop() {
    HTTP.shutdownNow();
    context.close();
  }

  private static CompletableFuture<HttpResponse<String>> get(String path) {
    String port = context.getEnvironment().getProperty("local.server.port");
    var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)).build();
    return HTTP.sendAsync(request, BodyHandlers.ofString());
  }

  private static LaneStats stats() {
    return context.getBean(OverloadFilter.class).stats();
  }

  private static LaneStats whenIdle() {
    return await().until(StarterTest::stats, lane -> lane.running() + lane.queued() == 0);
  }

  private static void assertCounted(LaneStats before, int completed, int failed) {
    LaneStats after = whenIdle();
    assertThat(after.accepted() - before.accepted()).isEqualTo(completed + failed);
    assertThat(after.failed() - before.failed()).isEqualTo(failed);
  }

  @Test
  void refusesAStandingQueueButNoProbe() throws Exception {
    var holder = get("/deferred");
    DeferredResult<String> held = DEFERRED.take();
    var first = get("/hello");
    await().until(() -> get("/hello").isDone() || first.isDone());

    assertThat(first.get().statusCode()).isEqualTo(429);
    assertThat(first.get().headers().firstValue("Retry-After")).hasValue("3");
    for (String path : List.of("/manage/health", "/manage/health/liveness", "/up", "/open/door")) {
      assertThat(get(path).get().statusCode()).as(path).isEqualTo(200);
    }
    held.setResult("done");
    assertThat(holder.get().body()).isEqualTo("done");
    await().until(() -> get("/hello").get().statusCode() == 200);
  }

  @Test
  void anExceptionAndItsErrorPageAreOneFailure() throws Exception {
    LaneStats before = whenIdle();

    assertThat(get("/broken").get().statusCode()).isEqualTo(500);
    assertThat(get("/missing").get().statusCode()).isEqualTo(404);
    assertCounted(before, 1, 1);
  }

  @Test
  void anAsynchronousFailureCountsOnce() throws Exception {
    LaneStats before = whenIdle();
    var answer = get("/deferred");
    DEFERRED.take().setErrorResult(new IllegalStateException("as the test wants"));

    assertThat(answer.get().statusCode()).isEqualTo(500);
    assertCounted(before, 0, 1);
  }

  @Test
  void aStreamHoldsItsSlotUntilItEnds() throws Exception {
    LaneStats before = whenIdle();
    var answer = get("/stream");
    SseEmitter stream = STREAMS.take();
    var next = get("/hello");
    await().until(() -> stats().queued() == 1);
    stream.send("last");
    stream.complete();

    assertThat(answer.get().body()).contains("last");
    next.get();
    assertCounted(before, 2, 0);
  }

  @Test
  void theMetersRegisterByThemselves() {
    MeterRegistry meters = context.getBean(MeterRegistry.class);

    await().until(() -> meters.find("lazyloop.lane.rejected").tag("lane", "http").meter() != null);
  }

  @Test
  void onePropertySwitchesItOff() {
    try (var off = start("--lazyloop.overload.enabled=false")) {
      assertThat(off.getBeansOfType(OverloadFilter.class)).isEmpty();
    }
  }

  @Test
  void aBadValueStopsTheStart() {
    assertThatThrownBy(() -> start("--lazyloop.overload.status=200"))
        .hasRootCauseMessage("a refusal's status is from 400 to 599, not 200");
  }

  @Test
  void anIdeFindsTheProperties() throws Exception {
    var classes = OverloadProperties.class.getProtectionDomain().getCodeSource().getLocation();
    try (InputStream metadata =
        classes
            .toURI()
            .resolve("META-INF/spring-configuration-metadata.json")
            .toURL()
            .openStream()) {
      assertThat(new String(metadata.readAllBytes(), UTF_8))
          .contains("lazyloop.overload.target-delay", "means overload", "\"50ms\"");
    }
  }
}
