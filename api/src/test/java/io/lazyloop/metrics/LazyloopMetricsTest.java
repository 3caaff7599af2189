package io.lazyloop.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.lazyloop.Lane;
import io.lazyloop.LaneGroup;
import io.lazyloop.OffloadPool;
import io.lazyloop.net.ConnectionPool;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LazyloopMetricsTest {
  private final MeterRegistry registry = new SimpleMeterRegistry();

  @AfterEach
  void closeRegistry() {
    registry.close();
  }

  private static void eventually(Callable<Boolean> condition) {
    await().atMost(Duration.ofSeconds(40)).until(condition);
  }

  /** A meter's value, or -1 if there is no such meter. */
  private double value(String kind, String figure, String name) {
    Meter meter = registry.find("lazyloop." + kind + "." + figure).tag(kind, name).meter();
    return meter == null ? -1 : meter.measure().iterator().next().getValue();
  }

  @Test
  void findsWhatIsMadeLaterThoughNobodyKeepsTheBinderAndForgetsWhatEnds() throws Exception {
    new LazyloopMetrics().bindTo(registry);
    Thread.sleep(1200); // After its first round, the timer holds the binding only weakly.
    System.gc();
    LaneGroup group = new LaneGroup(3);
    try (Lane lane = Lane.builder("later").group(group).limit(7).build();
        OffloadPool pool = OffloadPool.io("later").build()) {
      lane.execute(() -> {});
      assertThatThrownBy(() -> lane.submit(() -> Integer.parseInt("x")).get()).isNotNull();
      assertThat(pool.call(() -> 1)).isOne();
      eventually(
          () ->
              value("lane", "completed", "later") == 1
                  && value("lane", "failed", "later") == 1
                  && value("group", "completed", "later") == 1
                  && value("group", "failed", "later") == 1
                  && value("pool", "succeeded", "later") == 1);
      assertThat(value("lane", "limit", "later")).isEqualTo(7);
      assertThat(value("group", "limit", "later")).isEqualTo(3);
    }
    eventually(
        () ->
            registry.getMeters().stream()
                .noneMatch(meter -> meter.getId().toString().contains("later")));
  }

  @Test
  void aCountDoesNotFallWhenOneOfTwoLanesOfANameEnds() throws Exception {
    try (LazyloopMetrics binder = new LazyloopMetrics();
        Lane staying = Lane.builder("twin").limit(2).build()) {
      try (Lane leaving = Lane.builder("twin").limit(3).build()) {
        binder.bindTo(registry);
        leaving.execute(() -> {});
        eventually(() -> value("lane", "completed", "twin") == 1);
        assertThat(value("lane", "limit", "twin")).isEqualTo(5);
      }
      eventually(() -> value("lane", "limit", "twin") == 2);
      assertThat(value("lane", "completed", "twin")).isOne();
      staying.execute(() -> {});
      eventually(() -> value("lane", "completed", "twin") == 2);
    }
    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void aConnectionPoolCountsEachWayThatACallEnds() throws Exception {
    try (ServerSocket node = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
        ConnectionPool pool =
            ConnectionPool.builder((InetSocketAddress) node.getLocalSocketAddress())
                .maxConnections(1)
                .acquireTimeout(Duration.ZERO)
                .build()) {
      String name = pool.stats().name();
      assertThat(name).endsWith(":" + node.getLocalPort());
      pool.run(_ -> assertThat(pool.stats().running()).isOne());
      assertThat(pool.stats()).isEqualTo(new ConnectionPool.Stats(name, 1, 0, 1, 0, 1, 0, 0));
      // The inner call finds no connection, and so fails the outer one.
      assertThatThrownBy(() -> pool.run(_ -> pool.run(_ -> {}))).isInstanceOf(IOException.class);
      assertThat(pool.stats()).isEqualTo(new ConnectionPool.Stats(name, 1, 0, 0, 0, 1, 1, 1));
      new LazyloopMetrics().bindTo(registry);
      assertThat(value("connections", "exhausted", name)).isOne();
    }
  }

  @Test
  void aRegistryThatIsDroppedIsCollected() {
    var dropped = new WeakReference<>(boundRegistry());
    eventually(
        () -> {
          System.gc();
          return dropped.refersTo(null);
        });
  }

  private static MeterRegistry boundRegistry() {
    MeterRegistry registry = new SimpleMeterRegistry();
    new LazyloopMetrics().bindTo(registry);
    return registry;
  }
}
