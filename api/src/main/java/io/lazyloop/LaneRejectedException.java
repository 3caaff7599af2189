package io.lazyloop;

import java.util.concurrent.RejectedExecutionException;

/** Says that a lane did not run a piece of work, and never will. */
public final class LaneRejectedException extends RejectedExecutionException {
  private static final long serialVersionUID = 1;

  /** Why the work did not run. */
  public enum Reason {
    /** No slot was free, and the delay queue or the band's quota of it was full. */
    FULL("delay queue full"),
    /** The deadline passed before the work could start. */
    EXPIRED("deadline passed while queued"),
    /** The lane was shut down. */
    CLOSED("closed");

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
    super("lane " + lane + ": " + reason.text);
    this.reason = reason;
  }

  /** {@return why the work did not run} */
  public Reason reason() {
    return reason;
  }
}
