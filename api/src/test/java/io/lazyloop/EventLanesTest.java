package io.lazyloop;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.events.Application;
import io.lazyloop.events.EventSystem;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** What event handlers leave behind in lanes. */
class EventLanesTest {
  @Test
  void aSlotThatAHandlerLeaksIsFreeWhenItsFutureCompletes() throws Exception {
    CountDownLatch watched = new CountDownLatch(1);
    try (Reports _ = new Reports();
        Lane database = Lane.builder("database").limit(1).build();
        EventSystem system = new EventSystem()) {
      Application application =
          system
              .application("test")
              .on(
                  String.class,
                  (_, _) -> {
                    var _ = database.enter();
                    watched.await();
                  })
              .build();
      var running = application.post("leak").thenApply(_ -> database.stats().running());
      watched.countDown();
      assertThat(running.get()).isZero();
    }
  }
}
