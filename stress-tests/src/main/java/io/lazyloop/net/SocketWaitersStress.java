package io.lazyloop.net;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.nio.channels.SelectionKey;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** A server connection always has exactly one owner, and an idle one is always watched. */
public final class SocketWaitersStress {
  private SocketWaitersStress() {}

  /** A handler returns while the server shuts down. */
  @JCStressTest
  @Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "It went idle, and the shutdown ended it")
  @Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "It was refused, so the handler ends it")
  @Outcome(expect = FORBIDDEN, desc = "Nobody ends it, or both do")
  @State
  public static class GoIdleAgainstRetire {
    private final SocketWaiters waiters = new SocketWaiters((_, _) -> {});
    private final AtomicInteger actions = new AtomicInteger();

    @Actor
    public void handler(II_Result result) {
      result.r1 = waiters.goIdle(actions::incrementAndGet) ? 0 : 1;
    }

    @Actor
    public void shutdown() {
      waiters.retire();
    }

    @Arbiter
    public void count(II_Result result) {
      result.r2 = actions.get();
    }
  }

  /** A handler returns while the next request arrives. */
  @JCStressTest
  @Outcome(id = "1, 1", expect = ACCEPTABLE, desc = "The watcher found the action")
  @Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "It came early; the selector will report again")
  @Outcome(expect = FORBIDDEN, desc = "Idle but unwatched, or served twice")
  @State
  public static class GoIdleAgainstInput {
    private final AtomicInteger watched = new AtomicInteger();
    private final AtomicInteger actions = new AtomicInteger();
    private final SocketWaiters waiters = new SocketWaiters((ops, _) -> watched.set(ops));

    public GoIdleAgainstInput() {
      // An earlier request leaves read interest on.
      var _ = waiters.goIdle(() -> {});
      waiters.ready(SelectionKey.OP_READ);
    }

    @Actor
    public void handler() {
      var _ = waiters.goIdle(actions::incrementAndGet);
    }

    @Actor
    public void watcher() {
      waiters.ready(SelectionKey.OP_READ);
    }

    @Arbiter
    public void count(II_Result result) {
      result.r1 = actions.get();
      result.r2 = watched.get();
    }
  }
}
