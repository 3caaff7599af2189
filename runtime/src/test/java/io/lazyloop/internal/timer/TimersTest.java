package io.lazyloop.internal.timer;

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
class TimersTest implements Timers.Owner {
  private final Timers timers = new Timers(this);
  private boolean holds = true;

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
            .isEqualTo(model.isEmpty() ? Long.MAX_VALUE : model.firstKey() - elapsed);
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
    Timer kept = (Timer) timers.arm(() -> fired.add("kept"), 0, 1);
    Timer cancelled = (Timer) timers.arm(() -> fired.add("cancelled"), 0, 2);
    assertThat(timers.takeDue(2)).isSameAs(kept);
    assertThat(timers.takeDue(2)).isSameAs(cancelled);
    assertThat(cancelled.cancel(false)).isTrue();
    List.of(kept, cancelled, kept).forEach(Timer::run);
    assertThat(fired).containsExactly("kept");
    assertThat(kept.cancel(false)).isFalse();
  }

  private Timer arm(long deadline, boolean fromElsewhere) {
    holds = !fromElsewhere;
    return (Timer) timers.arm(() -> {}, deadline - 1, 1);
  }

  private void cancel(Timer timer, boolean fromElsewhere) {
    holds = !fromElsewhere;
    timer.cancel(false);
  }

  @Override
  public boolean tryHold() {
    return holds;
  }

  @Override
  public void letGo() {}

  @Override
  public void wake() {}
}
