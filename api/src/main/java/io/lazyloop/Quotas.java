package io.lazyloop;

/**
 * Cumulative shares of a delay queue, in percent. With 10, 20 and 70, low-priority work may fill
 * 10% of the queue, low and medium together 30%, and high all of it.
 *
 * @param low the share that any band may use
 * @param medium the further share that medium and high may use
 * @param high the rest, kept for high
 */
public record Quotas(int low, int medium, int high) {
  /** Every band may fill the whole queue. */
  public static final Quotas NONE = new Quotas(100, 0, 0);

  /**
   * Checks the shares.
   *
   * @throws IllegalArgumentException if one is negative, or they do not add up to 100
   */
  public Quotas {
    if (low < 0 || medium < 0 || high < 0 || (long) low + medium + high != 100) {
      throw new IllegalArgumentException(
          "quotas must be percentages that add up to 100: " + low + "/" + medium + "/" + high);
    }
  }

  /**
   * Converts a cumulative share to places. It rounds down, but never rounds a share away.
   *
   * @param band the highest band to count
   * @param capacity the size of the queue
   * @return how many places that band and those below it may fill together
   */
  public int places(Priority band, int capacity) {
    long percent =
        switch (band) {
          case LOW -> low;
          case MEDIUM -> low + medium;
          case HIGH -> 100;
        };
    return percent == 0 || capacity == 0 ? 0 : (int) Math.max(1, capacity * percent / 100);
  }
}
