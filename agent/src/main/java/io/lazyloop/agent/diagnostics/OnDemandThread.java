package io.lazyloop.agent.diagnostics;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Decides who starts a thread that exists only on demand, and when it may end. No call goes
 * unanswered, and there are never two such threads at work.
 *
 * <pre>
 * from  to     by      when
 * 0     1      caller  there is no thread, so the caller starts one
 * n     n + 1  caller  there is one, which must look again
 * n     0      thread  it has answered all n calls, and ends
 * n     0      caller  it could not start the thread
 * </pre>
 */
final class OnDemandThread {
  private final AtomicLong calls = new AtomicLong();

  /** Returns whether the caller must start the thread. */
  boolean add() {
    return calls.getAndIncrement() == 0;
  }

  long count() {
    return calls.get();
  }

  /** Returns false if there have been more calls than those answered. */
  boolean tryLeave(long answered) {
    return calls.compareAndSet(answered, 0);
  }

  void abandon() {
    calls.set(0);
  }
}
