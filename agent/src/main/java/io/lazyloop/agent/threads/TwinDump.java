package io.lazyloop.agent.threads;

import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.agent.jdk.ThreadFields;
import io.lazyloop.agent.jdk.ThreadSnapshot;
import io.lazyloop.agent.jdk.hooks.ThreadStub;
import io.lazyloop.internal.loop.CarrierThread;
import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One request for {@code ThreadInfo}s, as far as it concerns converted threads. The JVM stops all
 * its threads for such a request; these are looked at one after another, as they run.
 */
@SuppressWarnings("ReferenceEquality") // Threads and locks are known by identity.
final class TwinDump {
  private static final StackTraceElement[] NO_FRAMES = {};

  private final boolean withMonitors;
  private final boolean withSynchronizers;
  private final int depth;

  private final Map<Long, Thread> blockedPlatformThreads = new HashMap<>();

  /** Of the threads that have been searched. */
  private final IdentityHashMap<Object, Thread> monitorOwners = new IdentityHashMap<>();

  /** Nothing leads from a monitor to its owner, so the threads are searched as far as need be. */
  private @Nullable Iterator<Thread> unsearched;

  /** By the owner's id. Made when it is first needed. */
  private @Nullable Map<Long, List<Object>> synchronizers;

  TwinDump(boolean withMonitors, boolean withSynchronizers, int depth) {
    this.withMonitors = withMonitors;
    this.withSynchronizers = withSynchronizers;
    this.depth = depth;
    for (Thread thread : ThreadFields.platformThreads()) {
      if (ThreadStub.state(thread) == Thread.State.BLOCKED) {
        blockedPlatformThreads.put(ThreadAccess.id(thread), thread);
      }
    }
  }

  /** Fills the gaps that the JVM has left for these ids. */
  void complete(@Nullable Object[] infos, long[] ids) {
    for (int index = 0; index < infos.length; index++) {
      if (infos[index] instanceof ThreadInfo platform) {
        correctOwner(platform);
      } else {
        Twin twin = Twin.aliveWithId(ids[index]);
        infos[index] = twin == null ? null : describe(twin);
      }
    }
  }

  Object[] appendTo(Object[] platform) {
    List<ThreadInfo> all = new ArrayList<>(Arrays.asList((ThreadInfo[]) platform));
    all.forEach(this::correctOwner);
    Twin.alive().stream().map(this::describe).filter(Objects::nonNull).forEach(all::add);
    return all.toArray(new ThreadInfo[0]);
  }

  /**
   * For a virtual thread's monitor the JVM names the carrier as the owner. If there is none, it
   * calls the thread that wants the monitor runnable, and names no lock.
   */
  private void correctOwner(ThreadInfo platform) {
    String named = platform.getLockOwnerName();
    Thread thread = blockedPlatformThreads.get(platform.getThreadId());
    if (thread == null
        || !(platform.getThreadState() == Thread.State.RUNNABLE
            || (named != null && named.startsWith(CarrierThread.NAME_PREFIX)))) {
      return;
    }
    ThreadSnapshot now = ThreadSnapshot.of(thread);
    Object lock = now != null && now.state() == Thread.State.BLOCKED ? now.lock() : null;
    Thread owner = lock == null ? null : ownerOfMonitor(lock);
    if (lock != null && owner != null && ThreadAccess.isVirtual(owner)) {
      ThreadSnapshot.setBlocked(platform, lock, owner);
    }
  }

  private @Nullable ThreadInfo describe(Twin twin) {
    Thread original = twin.original();
    int stamp = twin.ioStamp();
    ThreadSnapshot snapshot = take(twin);
    boolean inIo = twin.waitedForIoSince(stamp);
    if (snapshot == null || !ThreadFields.isAlive(original)) {
      return null;
    }
    Object lock = snapshot.lock();
    Thread owner =
        lock != null && snapshot.state() == Thread.State.BLOCKED
            ? ownerOfMonitor(lock)
            : ThreadSnapshot.ownerOfSynchronizer(lock);
    if (snapshot.state() == Thread.State.BLOCKED && owner == twin.virtual()) {
      owner = null; // It has got the monitor since.
    }
    TwinFrames frames = new TwinFrames(snapshot.frames());
    List<ThreadSnapshot.Monitor> monitors =
        snapshot.monitors().stream()
            .map(held -> new ThreadSnapshot.Monitor(held.object(), frames.depthOf(held.depth())))
            .toList();
    return new ThreadSnapshot(
            snapshot.state(), frames.shown(), lock, withMonitors ? monitors : List.of())
        .toInfo(original, inIo, owner, depth, synchronizersOf(original));
  }

  /** Metrics ask for the states of all threads, which need no walk of a stack. */
  private @Nullable ThreadSnapshot take(Twin twin) {
    Thread.State state = twin.state();
    Object blocker = LockSupport.getBlocker(twin.virtual());
    if (depth == 0 && state == Thread.State.RUNNABLE) {
      return new ThreadSnapshot(state, NO_FRAMES, null, List.of());
    }
    if (depth == 0 && state != null && state != Thread.State.BLOCKED && blocker != null) {
      return new ThreadSnapshot(state, NO_FRAMES, blocker, List.of());
    }
    ThreadSnapshot snapshot = ThreadSnapshot.of(twin.virtual());
    return snapshot != null && twin == Twin.current() ? snapshot.fromBean() : snapshot;
  }

  private @Nullable Thread ownerOfMonitor(Object monitor) {
    if (unsearched == null) {
      unsearched = runningThreads().iterator();
    }
    while (!monitorOwners.containsKey(monitor) && unsearched.hasNext()) {
      Thread thread = unsearched.next();
      ThreadSnapshot snapshot = ThreadSnapshot.of(thread);
      if (snapshot != null) {
        snapshot.monitors().forEach(held -> monitorOwners.put(held.object(), thread));
      }
    }
    return monitorOwners.get(monitor);
  }

  /** Only a search of the heap would find a lock for which no thread waits. */
  private List<Object> synchronizersOf(Thread original) {
    if (withSynchronizers && synchronizers == null) {
      IdentityHashMap<Object, Thread> owners = new IdentityHashMap<>();
      for (Thread thread : runningThreads()) {
        Object lock = LockSupport.getBlocker(thread);
        Thread owner = ThreadSnapshot.ownerOfSynchronizer(lock);
        if (owner != null) {
          owners.put(lock, owner);
        }
      }
      Map<Long, List<Object>> found = new HashMap<>();
      owners.forEach(
          (lock, owner) ->
              found.computeIfAbsent(ThreadAccess.id(owner), _ -> new ArrayList<>()).add(lock));
      synchronizers = found;
    }
    return synchronizers == null
        ? List.of()
        : synchronizers.getOrDefault(ThreadAccess.id(original), List.of());
  }

  /** The platform threads, and the virtual threads of the converted ones. */
  static List<Thread> runningThreads() {
    List<Thread> threads = new ArrayList<>(Arrays.asList(ThreadFields.platformThreads()));
    Twin.alive().forEach(twin -> threads.add(twin.virtual()));
    return threads;
  }
}
