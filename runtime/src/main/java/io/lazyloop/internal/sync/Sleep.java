package io.lazyloop.internal.sync;

import org.jspecify.annotations.Nullable;

/**
 * The handshake by which a loop, or the watchdog, sleeps and misses no work.
 *
 * <pre>
 * sleeper                         waker
 * 1. announces that it sleeps     1. publishes its work, with a volatile write
 * 2. looks for work once more     2. looks whether the sleeper has announced
 * 3. waits only if there is none  3. if so, ends the wait
 * </pre>
 *
 * Each writes before it reads, so at least one sees the other. A wake-up that comes before the wait
 * is remembered by the parker.
 */
public final class Sleep {
  /** Where the sleeper waits, or null while it is awake. Written by the sleeper. */
  private volatile @Nullable Parker announced;

  public void announce(Parker parker) {
    announced = parker;
  }

  public void end() {
    announced = null;
  }

  public boolean isAnnounced() {
    return announced != null;
  }

  public void wake() {
    Parker parker = announced;
    if (parker != null) {
      parker.wake();
    }
  }
}
