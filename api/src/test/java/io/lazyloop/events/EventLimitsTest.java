package io.lazyloop.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.AdmissionPolicy;
import io.lazyloop.LaneStats;
import io.lazyloop.Slot;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How many events run, in which order, and how they are counted. */
class EventLimitsTest {
  private record Request() {}

  private record Db() {}

  @AutoClose private final EventSystem system = new EventSystem();

  @ParameterizedTest
  @CsvSource({"2, 256, false", "2, 256, true", "256, 2, false", "256, 2, true"})
  void raisedEventsWaitForASlotAndAreCounted(int ofType, int ofAll, boolean posts)
      throws Exception {
    var started = new Semaphore(0);
    var gate = new Semaphore(0);
    var running = new AtomicInteger();
    var most = new AtomicInteger();
    Application app =
        system
            .application("limited")
            .on(
                Request.class,
                (_, session) -> {
                  for (int i = 0; i < 1000; i++) {
                    if (posts) {
                      var _ = session.application().post(new Db());
                    } else {
                      session.application().raise(new Db());
                    }
                  }
                  started.release();
                })
            .on(
                Db.class,
                (_, _) -> {
                  most.accumulateAndGet(running.incrementAndGet(), Math::max);
                  started.release();
                  gate.acquire();
                  running.decrementAndGet();
                })
            .limit(Db.class, ofType, 2)
            .limit(ofAll)
            .build();
    CompletableFuture<Void> all = app.post(new Request());
    started.acquire(3);
    LaneStats held = app.lane(Db.class).stats();
    gate.release(1000);
    all.get();
    assertThat(held).extracting(LaneStats::running, LaneStats::queued).containsExactly(2, 998);
    assertThat(most).hasValue(2);
    assertThat(app.lane(Db.class).stats().completed()).isEqualTo(1000);
  }

  @Test
  void anEventCountsAsOneFailureOfItsOwnLaneIfAnyHandlerThrows() throws Exception {
    Handler<Boolean> mayFail =
        (fails, _) -> {
          if (fails) {
            throw new IOException("failed");
          }
        };
    Application app =
        system
            .application("failing")
            .on(Request.class, (_, session) -> session.raise(true))
            .on(Boolean.class, mayFail)
            .on(Boolean.class, mayFail)
            .on(Boolean.class, (_, _) -> {})
            .onFailure((_, _, _) -> {})
            .build();
    app.post(false).get();
    assertThatThrownBy(app.post(true)::get).hasCauseInstanceOf(IOException.class);
    assertThatThrownBy(app.post(new Request())::get).hasCauseInstanceOf(IOException.class);
    assertThat(app.lane(Boolean.class).stats())
        .extracting(LaneStats::completed, LaneStats::failed)
        .containsExactly(1L, 2L);
    assertThat(app.lane(Request.class).stats().failed()).isZero();
  }

  @Test
  void typesShareTheSlotsByTheirQuanta() {
    String order =
        orderOf(
            builder ->
                builder
                    .quantum(String.class, 3)
                    .burst(String.class, 3)
                    .quantum(Integer.class, 1)
                    .burst(Integer.class, 1));
    assertThat(order).contains("sssisssisssi");
  }

  @Test
  void aPolicyOrdersTheTypes() {
    assertThat(orderOf(builder -> builder.policy(AdmissionPolicy.fifo())))
        .isEqualTo("si".repeat(12));
    assertThat(orderOf(b -> b.policy(AdmissionPolicy.strictPriority()).rank(Integer.class, 1)))
        .isEqualTo("i".repeat(12) + "s".repeat(12));
  }

  @Test
  void eventsThatHandlersRaiseGoFirstAndCostNoCredit() {
    var order = new StringBuilder();
    ApplicationBuilder builder =
        system
            .application("inside")
            .limit(1)
            .on(String.class, (text, _) -> order.append(text))
            .on(
                Request.class,
                (_, session) -> {
                  order.append('R');
                  for (int i = 0; i < 3; i++) {
                    session.application().raise("i");
                  }
                })
            .quantum(String.class, 1)
            .burst(String.class, 1)
            .quantum(Request.class, 1)
            .burst(Request.class, 1);
    try (Application app = builder.build();
        Slot _ = app.lane(String.class).enterAsync().join()) {
      for (int i = 0; i < 3; i++) {
        app.raise("o");
        app.raise(new Request());
      }
    }
    assertThat(order).hasToString("oRiii".repeat(3));
  }

  @Test
  void aHandlerThatKeepsRaisingItsEventLetsOutsidersIn() {
    var stopped = new AtomicBoolean();
    try (Application app =
        system
            .application("endless")
            .limit(1)
            .on(String.class, (_, _) -> stopped.set(true))
            .on(
                Request.class,
                (request, session) -> {
                  if (!stopped.get()) {
                    session.application().raise(request);
                    session.application().raise(new Db());
                  }
                })
            .on(Db.class, (_, _) -> {})
            .build()) {
      app.raise(new Request());
      app.raise("stop");
    }
    assertThat(stopped).isTrue();
  }

  @Test
  void badSharesAreRefused() {
    ApplicationBuilder builder = system.application("bad").on(Db.class, (_, _) -> {});
    assertThatThrownBy(() -> builder.quantum(Db.class, 0)).hasMessageContaining("quantum");
    assertThatThrownBy(builder.quantum(Db.class, 4).burst(Db.class, 3)::build)
        .hasMessageContaining("burst, with a quantum of 4");
    assertThatThrownBy(builder.rank(String.class, 1)::build).hasMessageContaining("no handler");
  }

  /** The order in which one slot serves twelve waiting Strings and twelve Integers. */
  private String orderOf(UnaryOperator<ApplicationBuilder> settings) {
    var order = new StringBuilder();
    ApplicationBuilder builder =
        system
            .application("shares")
            .on(String.class, (_, _) -> order.append('s'))
            .on(Integer.class, (_, _) -> order.append('i'))
            .limit(1);
    try (Application app = settings.apply(builder).build();
        Slot _ = app.lane(String.class).enterAsync().join()) {
      for (int i = 0; i < 12; i++) {
        app.raise("s");
        app.raise(i);
      }
    }
    return order.toString();
  }
}
