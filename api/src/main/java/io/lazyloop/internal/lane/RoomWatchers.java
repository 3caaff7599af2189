package io.lazyloop.internal.lane;

import io.lazyloop.Entrance;
import io.lazyloop.Priority;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The futures of {@link Entrance#whenRoom()}. They are kept for the whole group, because a slot
 * that one lane frees can be room for another. The dispatcher's lock guards them.
 */
final class RoomWatchers {
  private record Watch(LaneCore lane, Priority band, CompletableFuture<Void> room) {
    boolean isDue() {
      return lane.hasRoom(band) || lane.lifecycle.isShutdown();
    }
  }

  private final List<Watch> watches = new ArrayList<>();

  CompletableFuture<Void> watch(LaneCore lane, Priority band) {
    Watch watch = new Watch(lane, band, new CompletableFuture<>());
    if (watch.isDue()) {
      return CompletableFuture.allOf();
    }
    // Callers get copies, so that one cannot cancel another's.
    for (Watch earlier : watches) {
      if (earlier.lane == lane && earlier.band == band) {
        return earlier.room.copy();
      }
    }
    watches.add(watch);
    return watch.room.copy();
  }

  @SuppressWarnings("NullAway") // Null is the only Void.
  void announce() {
    for (int index = watches.size() - 1; index >= 0; index--) {
      Watch watch = watches.get(index);
      if (watch.isDue()) {
        watches.remove(index);
        watch.lane.callBack(() -> watch.room.complete(null));
      }
    }
  }
}
