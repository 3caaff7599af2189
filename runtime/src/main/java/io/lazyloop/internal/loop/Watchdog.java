package io.lazyloop.internal.loop;

import java.util.Collections;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Finds slices that keep their loop waiting, and gives the loop to a spare carrier. It takes no
 * lock, since any lock may be held by a thread that needs it, and it sleeps for as long as the
 * loops do.
 */
final class Watchdog extends Thread {
  /** How many looks in a row a pause of the JVM, or of this thread, may excuse. */
  private static final int MAX_EXCUSES = 2;

  /** A carrier that wants a CPU and gets none is relieved after this many stall thresholds. */
  private static final int STARVED_STALLS = 16;

  /**
   * After this long without a stall it looks half as often: each look costs as much as a request.
   */
  private static final long CALM_NANOS = 1_000_000_000;

  /** What the watchdog remembers of a loop from one look to the next. */
  private static final class Sighting {
    long word = -1;
    boolean suspect;
    long cpuNanos;
    int excuses;
  }

  private final Scheduler scheduler;
  private final Relief relief;
  private final CarrierProbe probe;
  private final SpareGrowth growth;
  private final Sighting[] sightings;
  private final long stallNanos;
  private int idleLooks;
  private long lastReliefNanos = System.nanoTime();

  /** How long until the next look, which each step of a look may shorten. */
  private long pauseNanos;

  Watchdog(Scheduler scheduler, CarrierProbe probe) {
    super(scheduler.relief.spares.group(), null, "lazyloop-watchdog", 0, false);
    setDaemon(true);
    this.scheduler = scheduler;
    this.probe = probe;
    relief = scheduler.relief;
    stallNanos = relief.stallNanos;
    growth = new SpareGrowth(scheduler, probe);
    sightings = new Sighting[scheduler.loopCount()];
    for (int index = 0; index < sightings.length; index++) {
      sightings[index] = new Sighting();
    }
  }

  @Override
  public void run() {
    rehearse();
    long expectedNanos = System.nanoTime();
    while (true) {
      try {
        long now = System.nanoTime();
        pauseNanos = (now - lastReliefNanos < CALM_NANOS ? 2 : 4) * stallNanos;
        look(now, now - expectedNanos > stallNanos);
        if (idleLooks < 2 || !sleep()) {
          expectedNanos = System.nanoTime() + pauseNanos;
          relief.watchdogIo.collect(pauseNanos);
        }
      } catch (RuntimeException | Error outOfMemory) {
        // Or a class could not load for want of it. The next look starts afresh.
        idleLooks = 0;
        Jdk.pausePlatformThread(STARVED_STALLS * stallNanos);
      }
    }
  }

  /**
   * Code needs memory the first time it runs, and relief is often first needed when there is none.
   */
  private void rehearse() {
    KnownLongRunners known = new KnownLongRunners();
    known.add(this, 0);
    known.remove(this);
    rehearse(new ConcurrentLinkedQueue<>());
    rehearse(new ConcurrentLinkedDeque<>());
    Jdk.pausePlatformThread(1);
  }

  private void rehearse(Queue<Runnable> queue) {
    Collections.addAll(queue, this, this, this, this, this);
    while (!queue.isEmpty()) {
      queue.remove();
    }
  }

  private void look(long now, boolean late) {
    boolean idle = true;
    for (int index = 0; index < sightings.length; index++) {
      Loop loop = scheduler.loop(index);
      Sighting sighting = sightings[index];
      long word = loop.token.peek();
      if (word != sighting.word) {
        idle = false;
        sighting.word = word;
        sighting.suspect = false;
      }
      Carrier carrier = loop.carrier;
      if (Token.isOpen(word) && carrier != null) {
        idle = false;
        Stall stall = judge(loop, carrier, sighting, now, late);
        if (stall != null) {
          relieve(loop, carrier, word, stall, now);
        }
      }
    }
    if (relief.hasLongRunners()) {
      idle = false;
      lookAgainIn(growth.serveLongRunners(now));
    }
    idleLooks = idle ? idleLooks + 1 : 0;
  }

  private @Nullable Stall judge(
      Loop loop, Carrier carrier, Sighting sighting, long now, boolean late) {
    if (loop.pinnedTicket == sighting.word) {
      return Stall.PINNED;
    }
    long age = now - loop.sliceStartNanos;
    if (age < stallNanos) {
      return null;
    }
    // One look proves nothing: the whole JVM may have stood still.
    if (!sighting.suspect || (late && sighting.excuses < MAX_EXCUSES)) {
      sighting.excuses = sighting.suspect ? sighting.excuses + 1 : 0;
      sighting.suspect = true;
      sighting.cpuNanos = probe.cpuNanos(carrier);
      lookAgainIn(stallNanos / 2);
      return null;
    }
    lookAgainIn(stallNanos / 2);
    if (probe.isBlocked(carrier, sighting.cpuNanos)) {
      return Stall.BLOCKED;
    }
    // A short slice that the system has preempted is not worth a thread.
    boolean ran = probe.cpuNanos(carrier) - sighting.cpuNanos >= stallNanos / 3;
    return age >= growth.patienceNanos() * (ran ? 1 : STARVED_STALLS) ? Stall.COMPUTING : null;
  }

  /**
   * Gets the spare first: a loop must never be taken from its carrier with nobody to give it to.
   */
  private void relieve(Loop loop, Carrier stuck, long ticket, Stall stall, long now) {
    Carrier spare = relief.spares.claim();
    relief.outOfSpares = spare == null;
    if (spare == null) {
      // The other loops can at least take its queue.
      loop.backlog.wantsHelp = true;
      scheduler.wakeIdleLoop(loop);
      return;
    }
    Runnable task = stuck.task;
    if (!loop.token.tryHold(ticket)) {
      spare.assign(null);
      return;
    }
    loop.counters().reliefs++;
    stuck.relievedSliceStartNanos = loop.sliceStartNanos;
    spare.assign(loop);
    lastReliefNanos = now;
    growth.relieved(stuck, stall);
    if (task != null && stall != Stall.PINNED) {
      relief.known.add(task, now);
    }
    lookAgainIn(stallNanos + stallNanos / 8);
  }

  private void lookAgainIn(long nanos) {
    pauseNanos = Math.min(pauseNanos, nanos);
  }

  /** The sleeper's side of {@link Sleep}: the work that it must not miss is a loop waking up. */
  boolean sleep() {
    relief.watchdogSleep.announce();
    boolean allAsleep = true;
    for (int index = 0; index < sightings.length; index++) {
      allAsleep &= scheduler.loop(index).sleep.isAnnounced();
    }
    if (allAsleep) {
      relief.watchdogIo.collect(LoopIo.FOREVER);
      idleLooks = 0;
    }
    relief.watchdogSleep.end();
    return allAsleep;
  }
}
