package io.lazyloop.internal.sync;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A run queue against a plain list. */
class RunQueueTest {
  private record Task(int number) implements Runnable {
    @Override
    public void run() {}
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 8, 1024})
  void tasksLeaveInTheOrderThatTheyCame(int capacity) {
    Random random = new Random(capacity);
    RunQueue queue = new RunQueue(capacity);
    ArrayDeque<Runnable> model = new ArrayDeque<>();
    for (int step = 0; step < 40_000; step++) {
      Runnable task = new Task(step);
      boolean filling = step / 4_000 % 2 == 0;
      int choice = random.nextInt(filling ? 3 : 10);
      if (choice == 0) {
        queue.post(task);
        model.add(task);
      } else if (choice == 1) {
        queue.add(task);
        model.add(task);
      } else {
        queue.refill();
        assertThat(queue.take()).as("step %d", step).isSameAs(model.poll());
      }
      assertThat(queue.depth()).isEqualTo(model.size());
      assertThat(queue.isEmpty()).isEqualTo(model.isEmpty());
    }
  }

  @ParameterizedTest
  @CsvSource({"8, 0, 4", "7, 0, 4", "1, 0, 1", "8, 4, 2", "3, 3, 0", "2, 5, 0", "0, 0, 0"})
  void aThiefTakesTheOlderHalfOfTheDifference(int victims, int own, int stolen) {
    RunQueue victim = filled(0, victims);
    RunQueue thief = filled(100, own);
    assertThat(thief.stealFrom(victim, false)).isEqualTo(stolen);
    assertThat(drain(victim)).isEqualTo(drain(filled(stolen, victims - stolen)));
    List<Runnable> expected = drain(filled(100, own));
    expected.addAll(drain(filled(0, stolen)));
    assertThat(drain(thief)).isEqualTo(expected);
  }

  @Test
  void aThiefTakesFromTheInboxOnlyOnRequest() {
    RunQueue victim = new RunQueue(8);
    victim.post(new Task(1));
    RunQueue thief = new RunQueue(8);
    assertThat(thief.stealFrom(victim, false)).isZero();
    thief.stealFrom(victim, true);
    assertThat(drain(thief)).containsExactly(new Task(1));
    assertThat(victim.depth()).isZero();
  }

  @Test
  void aTaskThatHasLeftIsNotKeptAlive() {
    RunQueue victim = filled(0, 2);
    RunQueue thief = new RunQueue(8);
    thief.stealFrom(victim, false);
    WeakReference<Runnable> stolen = new WeakReference<>(thief.take());
    WeakReference<Runnable> taken = new WeakReference<>(victim.take());
    System.gc();
    assertThat(stolen.get()).isNull();
    assertThat(taken.get()).isNull();
    assertThat(victim.isEmpty() && thief.isEmpty()).isTrue();
  }

  private static RunQueue filled(int first, int count) {
    RunQueue queue = new RunQueue(8);
    for (int number = first; number < first + count; number++) {
      queue.add(new Task(number));
    }
    return queue;
  }

  private static List<Runnable> drain(RunQueue queue) {
    List<Runnable> tasks = new ArrayList<>();
    for (Runnable task; (task = queue.take()) != null; queue.refill()) {
      tasks.add(task);
    }
    return tasks;
  }
}
