package io.lazyloop.internal.loop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A loop goes to sleep as another thread posts a task or a timer. */
@JCStressTest
@Outcome(id = "false, .*", expect = ACCEPTABLE, desc = "It saw the work, and did not wait.")
@Outcome(id = "true, true", expect = ACCEPTABLE, desc = "It waited, and was woken.")
@Outcome(expect = FORBIDDEN, desc = "It sleeps with work to do.")
@State
public class SleepStress {
  private final Race race = new Race();
  private final boolean postsTimer = ThreadLocalRandom.current().nextBoolean();
  private volatile boolean posted;
  private volatile boolean woken;
  private boolean waited;
  private final Loop loop =
      Loops.loop(
          new QuietIo() {
            @Override
            public void await(long timeoutNanos) {
              waited = timeoutNanos != 0 && Race.await(() -> posted);
            }

            @Override
            public void wake() {
              woken = true;
            }
          });

  @Actor
  public void sleeper() {
    race.start();
    Loops.sleep(loop);
  }

  @Actor
  public void poster() {
    race.start();
    if (postsTimer) {
      var _ = loop.timers.arm(() -> {}, 0, 0);
    } else {
      loop.post(() -> {});
    }
    posted = true;
  }

  @Arbiter
  public void check(ZZ_Result result) {
    result.r1 = waited;
    result.r2 = woken;
  }
}
