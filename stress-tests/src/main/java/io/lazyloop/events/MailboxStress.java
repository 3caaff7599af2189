package io.lazyloop.events;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** An event is raised just as its session's handler ends. Each actor reports what it starts. */
@JCStressTest
@Outcome(id = "7, 0", expect = ACCEPTABLE, desc = "The ending handler starts the event.")
@Outcome(id = "0, 7", expect = ACCEPTABLE, desc = "The raiser does, and sees the handler's write.")
@Outcome(expect = FORBIDDEN, desc = "Started twice or never, or the write was not seen.")
@State
public class MailboxStress {
  private final Mailbox<Integer> mailbox = new Mailbox<>();
  private int sessionValue;

  public MailboxStress() {
    mailbox.add(1);
  }

  @Actor
  public void handler(II_Result result) {
    sessionValue = 5;
    Integer next = mailbox.next();
    result.r1 = next == null ? 0 : next + sessionValue;
  }

  @Actor
  public void raiser(II_Result result) {
    result.r2 = mailbox.add(2) ? mailbox.first() + sessionValue : 0;
  }
}
