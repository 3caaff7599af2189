package io.lazyloop.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A loop's timers and their heap against a sorted map, also where the clock wraps around. */
class TimersTest {
  private final Timers timers = new Timers(new Sleep(new ParkingIo()));

  @ParameterizedTest
  @ValueSource(longs = {0, -100_000, Long.MAX_VALUE - 20_000})
  void timersComeDueInOrderUnlessCancelled(long origin) {
    Random random = new Random(origin);
    TreeMap<Long, Timer> model = new TreeMap<>();
    long elapsed = 0;
    for (int step = 0; step < 60_000; step++) {
      // Waves that grow the heap to thousands of timers, and shrink it again.
      int choice = random.nextInt(10) + (step / 10_000 % 2 == 0 ? 0 : 5);
      long some = elapsed + 1 + random.nextInt(30_000);
      if (choice < 7) {
        model.computeIfAbsent(some, after -> arm(origin + after, random.nextBoolean()));
      } else if (choice < 9) {
        Long key = model.ceilingKey(some);
        if (key != null) {
          cancel(model.remove(key), random.nextBoolean());
        }
      } else {
        elapsed += random.nextInt(choice * choice / 20);
        timers.drainInbox();
        while (!model.isEmpty() && model.firstKey() <= elapsed) {
          assertThat(timers.takeDue(origin + elapsed)).isSameAs(model.pollFirstEntry().getValue());
        }
        assertThat(timers.takeDue(origin + elapsed)).isNull();
        assertThat(timers.size()).isEqualTo(model.size());
        assertThat(timers.nanosUntilDue(origin + elapsed))
            .isEqualTo(model.isEmpty() ? LoopIo.FOREVER : model.firstKey() - elapsed);
      }
    }
  }

  @Test
  void timersWithOneDeadlineEachComeDueOnce() {
    List<Timer> armed = Stream.generate(() -> arm(5, false)).limit(100).toList();
    assertThat(timers.takeDue(4)).isNull();
    assertThat(Stream.generate(() -> timers.takeDue(5)).limit(100))
        .containsExactlyInAnyOrderElementsOf(armed);
    assertThat(timers.size()).isZero();
  }

  @Test
  void aTimerThatIsQueuedTwiceFiresOnceAndACancelledOneNever() {
    List<String> fired = new ArrayList<>();
    Timer kept = new Timer(timers, () -> fired.add("kept"), 1);
    Timer cancelled = new Timer(timers, () -> fired.add("cancelled"), 2);
    timers.link(kept);
    timers.link(cancelled);
    assertThat(timers.takeDue(2)).isSameAs(kept);
    assertThat(timers.takeDue(2)).isSameAs(cancelled);
    assertThat(cancelled.cancel(false)).isTrue();
    List.of(kept, cancelled, kept).forEach(Timer::run);
    assertThat(fired).containsExactly("kept");
    assertThat(kept.cancel(false)).isFalse();
  }

  private Timer arm(long deadline, boolean fromElsewhere) {
    Timer timer = new Timer(timers, () -> {}, deadline);
    if (fromElsewhere) {
      timers.postLink(timer);
    } else {
      timers.link(timer);
    }
    return timer;
  }

  private void cancel(Timer timer, boolean fromElsewhere) {
    if (timer.end() != Timer.LINKED) {
      return;
    }
    if (fromElsewhere) {
      timers.postUnlink(timer);
    } else {
      timers.unlink(timer);
    }
  }
}
