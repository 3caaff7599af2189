package io.lazyloop.internal.io;

/**
 * One carrier's run of page-cache hits on one file. Asking the kernel not to wait adds some 7% to a
 * small read, so a long run is trusted between samples. A miss then blocks in place, until a sample
 * sees one.
 */
public final class HitStreak {
  private static final int MAX_BYTES = 16 * 1024;
  private static final int TRUSTED_AFTER = 1024;
  private static final int READS_PER_SAMPLE = 16;

  /** The identity hash of the file's descriptor: a reference would keep it from being closed. */
  private int file;

  private int hits;
  private int sinceSample;

  /** Whether to make this read as stock does. If not, the caller reports a miss. */
  public boolean trusts(int identity, int length) {
    if (identity != file || length > MAX_BYTES) {
      file = identity;
      hits = 0;
    }
    if (hits < TRUSTED_AFTER) {
      hits++;
      return false;
    }
    return ++sinceSample % READS_PER_SAMPLE != 0;
  }

  public void missed() {
    hits = 0;
  }
}
