package io.lazyloop.internal.io.poll;

import io.lazyloop.internal.loop.Completion;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A send that a thread has left in its loop's batch. The thread resumes once the kernel has the
 * bytes.
 *
 * <pre>
 * from            to        by      when
 * (new), TAKEN    LEFT      writer  it adds it to a batch
 * LEFT            TAKEN     holder  the batch is flushed; the result follows
 * LEFT            WITHDRAWN writer  it is pinned, and sends by itself; this one is not used again
 * </pre>
 */
public final class PendingSend extends Completion {
  private static final int LEFT = 0;
  private static final int TAKEN = 1;
  private static final int WITHDRAWN = 2;

  private final AtomicInteger state = new AtomicInteger();

  /** Written by the holder that took it, before it is done. */
  public int result;

  /** Writer, who holds the loop. */
  void leave() {
    state.setPlain(LEFT);
  }

  boolean take() {
    return state.compareAndSet(LEFT, TAKEN);
  }

  public boolean withdraw() {
    return state.compareAndSet(LEFT, WITHDRAWN);
  }
}
