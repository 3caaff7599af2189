package io.lazyloop.internal.loop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.sync.RunQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZI_Result;

/** A thief steals twice while the holder takes its tasks, and adds more into the same slots. */
@JCStressTest
@Outcome(id = "true, .*", expect = ACCEPTABLE, desc = "Each task ran once; so many were stolen.")
@Outcome(expect = FORBIDDEN, desc = "A task was lost, or ran twice.")
@State
public class StealStress {
  private static final int TASKS = 6;

  private final Race race = new Race();
  private final RunQueue victim = new RunQueue(2);
  private final RunQueue thief = new RunQueue(2);

  /** A hexadecimal digit for each task, which counts its runs. */
  private final AtomicInteger runs = new AtomicInteger();

  public StealStress() {
    victim.add(task(0));
    victim.add(task(1));
  }

  private Runnable task(int number) {
    return () -> runs.addAndGet(1 << (4 * number));
  }

  @Actor
  public void holder() {
    race.start();
    Loops.runQueued(victim);
    victim.add(task(2));
    Loops.runQueued(victim);
    for (int number = 3; number < TASKS; number++) {
      victim.add(task(number)); // the last overflows into the inbox
    }
    Loops.runQueued(victim);
  }

  @Actor
  public void thief(ZI_Result result) {
    race.start();
    for (int attempt = 0; attempt < 2; attempt++) {
      result.r2 += thief.stealFrom(victim, true);
      Loops.runQueued(thief);
      Race.jitter();
    }
  }

  @Arbiter
  public void check(ZI_Result result) {
    result.r1 = runs.get() == 0x111111;
  }
}
