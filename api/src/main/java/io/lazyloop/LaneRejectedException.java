package io.lazyloop;

import java.util.concurrent.RejectedExecutionException;

/**
 * Says that a lane did not run a piece of work, and never will. It has a stack trace only if the
 * lane was closed.
 */
public final class LaneRejectedException extends RejectedExecutionException {
  private static final long serialVersionUID = 1;

  /** Why the work did not run. */
  public enum Reason {
    /** No slot was free, and the delay queue or the band's quota of it was full. */
    FULL("delay queue full"),
    /** The deadline passed before the work could start, or under overload the target delay. */
    EXPIRED("deadline passed while queued"),
    /** The lane was shut down. */
    CLOSED("closed"),
    /** The {@code taskDecorator} threw or returned without running the task; see the cause. */
    DECORATOR_FAILED("taskDecorator did not run the task");

    private final String text;

    Reason(String text) {
      this.text = text;
    }
  }

  /** The cause, for callers that answer each in its own way. */
  private final Reason reason;

  /**
   * Makes the exception that a lane would throw.
   *
   * @param lane the lane's name
   * @param reason why the work did not run
   */
  public LaneRejectedException(String lane, Reason reason) {
    this(lane, reason, reason.text);
  }

  /**
   * Makes the exception that a lane would throw as {@link Reason#FULL}.
   *
   * @param lane the lane's name
   * @param fullQuota the highest band whose quota is full; that of HIGH is the whole delay queue
   */
  public LaneRejectedException(String lane, Priority fullQuota) {
    this(
        lane,
        Reason.FULL,
        switch (fullQuota) {
          case LOW -> "the low band's quota is full";
          case MEDIUM -> "the low and medium bands' quota is full";
          case HIGH -> Reason.FULL.text;
        });
  }

  private LaneRejectedException(String lane, Reason reason, String text) {
    super("lane " + lane + ": " + text);
    this.reason = reason;
    if (reason == Reason.CLOSED) {
      super.fillInStackTrace();
    }
  }

  /** Does nothing: under overload, stack traces would take the time that admitted work needs. */
  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // It touches no state.
  public Throwable fillInStackTrace() {
    return this;
  }

  /** {@return why the work did not run} */
  public Reason reason() {
    return reason;
  }
}
