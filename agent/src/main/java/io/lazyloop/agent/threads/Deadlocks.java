package io.lazyloop.agent.threads;

import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.agent.jdk.ThreadSnapshot;
import io.lazyloop.agent.jdk.hooks.ThreadStub;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Finds the cycles of locks that the JVM misses, because a converted thread is in them. The threads
 * are seen at different moments, so a cycle counts only if it is there on each of several looks.
 */
final class Deadlocks {
  private static final int LOOKS = 3;

  private Deadlocks() {}

  /** Returns null if there is nothing to add to the JVM's result. */
  static long @Nullable [] addTo(long @Nullable [] platform, boolean withSynchronizers) {
    Map<Long, Long> waitsFor = look(withSynchronizers);
    Set<Long> stuck = inCycles(waitsFor);
    for (int looks = 1; looks < LOOKS && !stuck.isEmpty(); looks++) {
      waitsFor.entrySet().retainAll(look(withSynchronizers).entrySet());
      stuck = inCycles(waitsFor);
    }
    if (stuck.isEmpty()) {
      return null;
    }
    if (platform != null) {
      Arrays.stream(platform).forEach(stuck::add);
    }
    return stuck.stream().mapToLong(Long::longValue).toArray();
  }

  /** From each waiter's id to its lock's owner's. An owner in a cycle is a waiter too. */
  private static Map<Long, Long> look(boolean withSynchronizers) {
    Map<Long, Long> waitsFor = new HashMap<>();
    Map<Long, Object> wanted = new HashMap<>();
    IdentityHashMap<Object, Long> owners = new IdentityHashMap<>();
    for (Thread thread : TwinDump.runningThreads()) {
      boolean waits =
          ThreadStub.state(thread) == Thread.State.BLOCKED
              || (withSynchronizers
                  && ThreadSnapshot.ownerOfSynchronizer(LockSupport.getBlocker(thread)) != null);
      ThreadSnapshot snapshot = waits ? ThreadSnapshot.of(thread) : null;
      Object lock = snapshot == null ? null : snapshot.lock();
      if (snapshot == null || lock == null) {
        continue;
      }
      snapshot.monitors().forEach(held -> owners.put(held.object(), ThreadAccess.id(thread)));
      Thread owner = ThreadSnapshot.ownerOfSynchronizer(lock);
      if (snapshot.state() == Thread.State.BLOCKED) {
        wanted.put(ThreadAccess.id(thread), lock);
      } else if (withSynchronizers && owner != null) {
        waitsFor.put(ThreadAccess.id(thread), ThreadAccess.id(owner));
      }
    }
    wanted.forEach(
        (waiter, lock) -> {
          Long owner = owners.get(lock);
          if (owner != null) {
            waitsFor.put(waiter, owner);
          }
        });
    // A thread that seems to wait for itself has got its lock meanwhile.
    waitsFor.entrySet().removeIf(edge -> edge.getKey().equals(edge.getValue()));
    return waitsFor;
  }

  private static Set<Long> inCycles(Map<Long, Long> waitsFor) {
    Set<Long> stuck = new LinkedHashSet<>();
    Set<Long> visited = new HashSet<>();
    for (Long start : waitsFor.keySet()) {
      Set<Long> path = new HashSet<>();
      Long at = start;
      for (; at != null && visited.add(at); at = waitsFor.get(at)) {
        path.add(at);
      }
      while (at != null && path.contains(at) && stuck.add(at)) {
        at = waitsFor.get(at);
      }
    }
    return stuck;
  }
}
