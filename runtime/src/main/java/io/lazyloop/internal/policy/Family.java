package io.lazyloop.internal.policy;

/**
 * The threads that one thread has made. Siblings tend to run the same code, so the second slices of
 * some tell what to expect of the second slice of another. That keeps a batch of computing tasks
 * from starting all at once (promise 3), even if each first waits for its input.
 *
 * <p>Any carrier and the watchdog write here, without ordering: these are only forecasts.
 */
public final class Family extends Habits {
  /** From this slice on, a thread goes by its own history alone. */
  static final int YOUNG_SLICES = Integer.BYTES;

  /** A byte for each of those slices. */
  private int scores;

  void sliceWas(int ordinal, SliceLength length) {
    byte score = score(ordinal);
    byte next = length.addTo(score);
    if (next != score) {
      int shift = Byte.SIZE * ordinal;
      scores = (scores & ~(0xff << shift)) | (next << shift);
    }
  }

  boolean runsLong(int ordinal) {
    return SliceLength.isHigh(score(ordinal));
  }

  private byte score(int ordinal) {
    return (byte) (scores >> (Byte.SIZE * ordinal));
  }
}
