package io.lazyloop.internal.loop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.io.Completion;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * An operation completes just as its thread has unmounted. The completer's task runs at the worst
 * moment, as soon as it is queued, and the JDK ignores it unless the thread is runnable by then.
 */
@JCStressTest
@Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The carrier resumes it.")
@Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The completer resumes it.")
@Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Both do, which the JDK tolerates.")
@Outcome(expect = FORBIDDEN, desc = "The thread never runs again.")
@State
public class CompletionStress {
  private final Race race = new Race();
  private final Completion completion = new Completion();
  private volatile boolean runnable;
  private boolean resumed;

  private final GreenThread task = Loops.thread(() -> resumed = runnable);

  private final Loop carriersLoop = Loops.loop(new QuietIo());
  private final Carrier carrier = Loops.inSlice(carriersLoop, task);
  private final Loop completersLoop =
      Loops.loop(
          new QuietIo() {
            @Override
            public void wake() {
              Loops.runQueued(completersLoop);
            }
          });

  public CompletionStress() {
    completersLoop.sleep.announce(completersLoop.io);
    completion.prepare(task, completersLoop);
    carrier.awaited = completion;
  }

  @Actor
  public void carrier(ZZ_Result result) {
    race.start();
    runnable = true;
    carrier.submissions.accept(task);
    carrier.endSlice(task, 0);
    result.r1 = !carriersLoop.tasks.isEmpty();
  }

  @Actor
  public void completer(ZZ_Result result) {
    race.start();
    completion.complete();
    result.r2 = resumed;
  }
}
