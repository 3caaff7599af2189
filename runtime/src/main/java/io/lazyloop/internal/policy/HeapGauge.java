package io.lazyloop.internal.policy;

/**
 * Bounds the heap that the computing threads hold (promise 3). That is what has come into use since
 * before they began, if no collection has hidden some of it, and otherwise all that is used. To
 * count everything always would keep spinners waiting for good beside garbage, which nothing makes
 * the JVM collect. Only the watchdog uses it.
 */
public final class HeapGauge {
  // The reading before the last, which may have come just after a long slice's first allocation.
  private long earlierBytes;
  private long earlierCollections = -1;
  private long lastBytes;
  private long lastCollections = -1;

  /** Takes a reading at a time when no slice is known to be long. */
  public void readAtRest(long usedBytes, long collections) {
    earlierBytes = lastBytes;
    earlierCollections = lastCollections;
    lastBytes = usedBytes;
    lastCollections = collections;
  }

  public long heldBytes(long usedBytes, long collections) {
    return collections == earlierCollections ? Math.max(0, usedBytes - earlierBytes) : usedBytes;
  }

  /** Whether more threads fit, if they need somewhat more than those in progress hold. */
  public static boolean hasRoom(long freeBytes, long heldBytes, int inProgress, int more) {
    return freeBytes
        > heldBytes / Math.max(1, inProgress) / 100 * Tuning.HEAP_MARGIN_PERCENT * more;
  }
}
