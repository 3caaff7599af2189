package io.lazyloop.internal.loop;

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
 * is remembered by the poller.
 */
final class Sleep {
  private final LoopIo io;

  /** Written by the sleeper. */
  private volatile boolean announced;

  /** Written by the sleeper, for a short wait away from the poller, by the same steps. */
  private volatile boolean pausing;

  private final ParkingIo pause = new ParkingIo();

  Sleep(LoopIo io) {
    this.io = io;
  }

  void announce() {
    announced = true;
  }

  void end() {
    announced = false;
  }

  void announcePause() {
    pausing = true;
  }

  void pause(long nanos) {
    pause.collect(nanos);
  }

  void endPause() {
    pausing = false;
  }

  boolean isAnnounced() {
    return announced;
  }

  /** Returns whether there was a sleeper. */
  boolean wake() {
    if (announced) {
      io.wake();
      return true;
    }
    if (pausing) {
      pause.wake();
      return true;
    }
    return false;
  }
}
