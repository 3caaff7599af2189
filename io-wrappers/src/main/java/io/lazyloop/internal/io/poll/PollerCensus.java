package io.lazyloop.internal.io.poll;

import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.loop.Loop;

/** What each loop's poller is watching, counted by walking every descriptor. */
public final class PollerCensus {
  public int registered;
  public int waitingToRead;
  public int waitingToWrite;

  private PollerCensus() {}

  /** One for each loop, by index. */
  public static PollerCensus[] take() {
    PollerCensus[] loops = new PollerCensus[Io.scheduler().loopCount()];
    for (int index = 0; index < loops.length; index++) {
      loops[index] = new PollerCensus();
    }
    for (Descriptor descriptor : Waits.DESCRIPTORS.all()) {
      Loop home = descriptor.home();
      if (home != null) {
        PollerCensus census = loops[home.index()];
        census.registered++;
        census.waitingToRead += descriptor.reading.isUndisturbed() ? 1 : 0;
        census.waitingToWrite += descriptor.writing.isUndisturbed() ? 1 : 0;
      }
    }
    return loops;
  }
}
