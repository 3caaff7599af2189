package io.lazyloop.internal.sync;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.loop.Race;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.IIZ_Result;

/** On a full heap, two threads each put a task into the spare slots, and then take one out. */
@JCStressTest
@Outcome(id = "1, 1, true", expect = ACCEPTABLE, desc = "Each task ran once.")
@Outcome(expect = FORBIDDEN, desc = "A task was lost or ran twice, or the count is wrong.")
@State
public class InboxStress {
  private final Race race = new Race();
  private final Inbox inbox = new Inbox();
  private final AtomicIntegerArray runs = new AtomicIntegerArray(2);

  @Actor
  public void first() {
    addAndTake(0);
  }

  @Actor
  public void second() {
    addAndTake(1);
  }

  private void addAndTake(int index) {
    Runnable task = () -> runs.incrementAndGet(index);
    race.start();
    if (inbox.addSpare(task)) {
      runOne();
    }
  }

  private void runOne() {
    Runnable task = inbox.poll();
    if (task != null) {
      task.run();
    }
  }

  @Arbiter
  public void drain(IIZ_Result result) {
    runOne();
    runOne();
    result.r1 = runs.get(0);
    result.r2 = runs.get(1);
    result.r3 = inbox.isEmpty();
  }
}
