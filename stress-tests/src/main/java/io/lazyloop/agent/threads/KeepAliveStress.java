package io.lazyloop.agent.threads;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The two races of the keeper's handshake. */
public final class KeepAliveStress {
  private KeepAliveStress() {}

  /** A thread starts just as the keeper retires. */
  @JCStressTest
  @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "The keeper stays for it.")
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The keeper left, and it starts another.")
  @Outcome(expect = FORBIDDEN, desc = "Nobody holds the JVM open, or a keeper is started in vain.")
  @State
  public static class StartAgainstRetirement {
    private final KeepAliveState state = new KeepAliveState();

    public StartAgainstRetirement() {
      state.activate();
    }

    @Actor
    public void starter(ZZ_Result result) {
      result.r1 = state.add();
    }

    @Actor
    public void keeper(ZZ_Result result) {
      result.r2 = state.retire();
    }
  }

  /** The last thread ends just as its keeper comes active. */
  @JCStressTest
  @Outcome(id = "false, true", expect = FORBIDDEN, desc = "The keeper waits for ever.")
  @Outcome(expect = ACCEPTABLE, desc = "The keeper is woken, or sees that it need not wait.")
  @State
  public static class EndAgainstArrival {
    private final KeepAliveState state = new KeepAliveState();

    public EndAgainstArrival() {
      state.add();
    }

    @Actor
    public void ender(ZZ_Result result) {
      result.r1 = state.remove();
    }

    @Actor
    public void keeper(ZZ_Result result) {
      result.r2 = state.activate() && state.any();
    }
  }
}
