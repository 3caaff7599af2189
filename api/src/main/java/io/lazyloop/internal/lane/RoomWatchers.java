package io.lazyloop.internal.lane;

import io.lazyloop.Entrance;
import io.lazyloop.Priority;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The futures of {@link Entrance#whenRoom()}. They are kept for the whole group, because a slot
 * that one lane frees can be room for another. The dispatcher's lock guards them.
 */
final class RoomWatchers {
  /** A caller that gives up removes its own future from {@code rooms}, without the lock. */
  private record Watch(LaneCore lane, Priority band, Set<CompletableFuture<Void>> rooms) {}

  private final List<Watch> watches = new ArrayList<>();

  @SuppressWarnings("CollectionUndefinedEquality") // A future is equal only to itself.
  CompletableFuture<Void> watch(LaneCore lane, Priority band) {
    if (isDue(lane, band)) {
      return CompletableFuture.allOf();
    }
    Set<CompletableFuture<Void>> rooms = watchOf(lane, band).rooms;
    CompletableFuture<Void> room = new CompletableFuture<>();
    rooms.add(room);
    var _ = room.handle((_, _) -> rooms.remove(room));
    return room;
  }

  private Watch watchOf(LaneCore lane, Priority band) {
    for (Watch watch : watches) {
      if (watch.lane == lane && watch.band == band) {
        return watch;
      }
    }
    watches.add(new Watch(lane, band, ConcurrentHashMap.newKeySet()));
    return watches.getLast();
  }

  private static boolean isDue(LaneCore lane, Priority band) {
    return lane.hasRoom(band) || lane.drain.isClosed();
  }

  @SuppressWarnings("NullAway") // Null is the only Void.
  void announce() {
    for (int index = watches.size() - 1; index >= 0; index--) {
      Watch watch = watches.get(index);
      if (isDue(watch.lane, watch.band)) {
        watches.remove(index);
        watch.lane.callBack(() -> watch.rooms.forEach(room -> room.complete(null)));
      }
    }
  }
}
