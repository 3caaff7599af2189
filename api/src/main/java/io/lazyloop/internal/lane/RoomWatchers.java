package io.lazyloop.internal.lane;

import io.lazyloop.Entrance;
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
  private record Watch(Gate gate, Set<CompletableFuture<Void>> rooms) {}

  private final List<Watch> watches = new ArrayList<>();

  @SuppressWarnings("CollectionUndefinedEquality") // A future is equal only to itself.
  CompletableFuture<Void> watch(Gate gate) {
    if (isDue(gate)) {
      return CompletableFuture.allOf();
    }
    Set<CompletableFuture<Void>> rooms = watchOf(gate).rooms;
    CompletableFuture<Void> room = new CompletableFuture<>();
    rooms.add(room);
    var _ = room.handle((_, _) -> rooms.remove(room));
    return room;
  }

  private Watch watchOf(Gate gate) {
    for (Watch watch : watches) {
      if (watch.gate.lane() == gate.lane() && watch.gate.band() == gate.band()) {
        return watch;
      }
    }
    watches.add(new Watch(gate, ConcurrentHashMap.newKeySet()));
    return watches.getLast();
  }

  private static boolean isDue(Gate gate) {
    return gate.lane().hasRoom(gate.band()) || gate.lane().lifecycle.isClosed();
  }

  @SuppressWarnings("NullAway") // Null is the only Void.
  void announce() {
    for (int index = watches.size() - 1; index >= 0; index--) {
      Watch watch = watches.get(index);
      if (isDue(watch.gate)) {
        watches.remove(index);
        watch.gate.lane().callBack(() -> watch.rooms.forEach(room -> room.complete(null)));
      }
    }
  }
}
