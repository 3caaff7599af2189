package io.lazyloop.agent.jdk;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.loop.Race;
import jdk.internal.misc.Unsafe;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** One thread leaves a file channel as another enters it. */
@JCStressTest
@Outcome(id = "1", expect = ACCEPTABLE, desc = "A close would wait for the one inside.")
@Outcome(expect = FORBIDDEN, desc = "A close would not wait, or would wait for ever.")
@State
public class ChannelUsersStress {
  private final Race race = new Race();
  private final Object users;

  public ChannelUsersStress() {
    try {
      users = Unsafe.getUnsafe().allocateInstance(ChannelUsers.SET);
    } catch (InstantiationException impossible) {
      throw new LinkageError("the class is not abstract", impossible);
    }
    ChannelUsers.add(users, 1);
  }

  @Actor
  public void leaver() {
    race.start();
    ChannelUsers.add(users, -1);
  }

  @Actor
  public void enterer() {
    race.start();
    ChannelUsers.add(users, 1);
  }

  @Arbiter
  public void check(I_Result result) {
    result.r1 = ChannelUsers.add(users, 0);
  }
}
