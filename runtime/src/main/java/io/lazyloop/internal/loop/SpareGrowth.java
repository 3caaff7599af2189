package io.lazyloop.internal.loop;

import java.util.List;

/**
 * How fast spare carriers are added. Blocked ones cost only memory, and are replaced at once.
 * Computing ones compete with the loops, so each makes the next wait longer. There is no cap,
 * because they may all be spinning until a thread runs that is still queued. Only the watchdog uses
 * it.
 */
final class SpareGrowth {
  private static final int PROBES_PER_LOOK = 16;

  /** While long slices keep ending, waiting for one is likely to pay. */
  private static final long PROGRESS_MEMORY_NANOS = 500_000_000;

  private static final int PROGRESS_SLOWDOWN = 16;

  private final Scheduler scheduler;
  private final Relief relief;
  private final CarrierProbe probe;
  private final int loops;
  private int cursor;
  private long lastAddedNanos = System.nanoTime();

  SpareGrowth(Scheduler scheduler, CarrierProbe probe) {
    this.scheduler = scheduler;
    this.probe = probe;
    relief = scheduler.relief;
    loops = scheduler.loopCount();
  }

  /** How long a computing slice may keep its loop. */
  long patienceNanos() {
    return relief.stallNanos + relief.stallNanos * count(0) / (8L * loops);
  }

  void relieved(Carrier carrier, Stall stall) {
    carrier.blockedSlice = stall == Stall.COMPUTING ? -1 : carrier.spareSlice;
    carrier.probedCpuNanos = -1;
    count(0);
  }

  /** Adds spares for the long runners that wait, and returns when to look again. */
  long serveLongRunners(long now) {
    int computing = count(PROBES_PER_LOOK);
    int wanted = loops - computing;
    if (wanted <= 0) {
      long gap = relief.stallNanos + relief.stallNanos * computing / (16L * loops);
      if (now - relief.lastProgressNanos < PROGRESS_MEMORY_NANOS) {
        gap *= PROGRESS_SLOWDOWN;
      }
      long waited = Math.min(now - lastAddedNanos, now - relief.lastTakenNanos);
      if (waited < gap) {
        return gap - waited;
      }
      wanted = Math.max(1, loops / 2);
    }
    for (int added = 0; added < wanted && relief.hasLongRunners(); added++) {
      Carrier spare = relief.spares.claim();
      relief.outOfSpares = spare == null;
      if (spare == null) {
        break;
      }
      spare.blockedSlice = -1;
      spare.assign(null);
      relief.computing.incrementAndGet();
    }
    if (relief.outOfSpares || relief.isReturning()) {
      relief.returnLongRunners(scheduler);
    }
    lastAddedNanos = now;
    return relief.stallNanos / 4;
  }

  /** Counts the spares that want a CPU, and asks the kernel about a few of them. */
  private int count(int probes) {
    List<Carrier> carriers = relief.spares.all();
    int computing = 0;
    int start = cursor;
    for (int step = 0; step < carriers.size(); step++) {
      int index = (start + step) % carriers.size();
      Carrier carrier = carriers.get(index);
      int slice = carrier.spareSlice;
      if (!carrier.shift.isWorking() || carrier.blockedSlice == slice || servesLoop(carrier)) {
        continue;
      }
      if (probes-- > 0) {
        cursor = index + 1;
        if (probe.isBlocked(carrier, carrier.probedCpuNanos)) {
          carrier.blockedSlice = slice;
          continue;
        }
        carrier.probedCpuNanos = probe.cpuNanos(carrier);
      }
      computing++;
    }
    relief.computing.set(computing);
    return computing;
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean servesLoop(Carrier carrier) {
    Loop assigned = carrier.shift.loop();
    return assigned != null && assigned.carrier == carrier;
  }
}
