package io.lazyloop.internal.loop;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/** A carrier as other threads see it, without disturbing it. Every answer may be a moment old. */
@SuppressWarnings("ReferenceEquality") // threads are known by identity
public record CarrierView(Carrier carrier) {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();

  /** The carriers that are alive. Takes time in proportion to the JVM's platform threads. */
  public static List<CarrierView> all(Scheduler scheduler) {
    Thread[] threads;
    int room = scheduler.relief.carriers();
    int found;
    do {
      room = 2 * room + 2;
      threads = new Thread[room];
      found = scheduler.threadGroup().enumerate(threads);
    } while (found == room);
    List<CarrierView> carriers = new ArrayList<>();
    for (Thread thread : threads) {
      if (thread instanceof Carrier carrier) {
        carriers.add(new CarrierView(carrier));
      }
    }
    return carriers;
  }

  /** Whether it works without a loop: it was relieved, or runs long runners. */
  public boolean isOffLoop() {
    if (!carrier.shift.isWorking()) {
      return false;
    }
    Loop assigned = carrier.shift.loop();
    return assigned == null || assigned.carrier != carrier;
  }

  public boolean isInSlice() {
    return carrier.task != null;
  }

  /** When the last slice that ran off the loops began, which also tells it from the next. */
  public long sliceStartNanos() {
    long relieved = carrier.relievedSliceStartNanos;
    long spare = carrier.spareSliceStartNanos;
    return relieved - spare > 0 ? relieved : spare;
  }

  /**
   * The green thread that is mounted on it. The JDK keeps no link in this direction, but the task
   * that it submits is a method reference bound to the thread.
   */
  public @Nullable Thread mounted() {
    Runnable task = carrier.task;
    if (task == null) {
      return null;
    }
    for (Field field : task.getClass().getDeclaredFields()) {
      if (field.getType().getName().equals("java.lang.VirtualThread")) {
        Object thread = UNSAFE.getReference(task, UNSAFE.objectFieldOffset(field));
        long link = UNSAFE.objectFieldOffset(field.getType(), "carrierThread");
        return UNSAFE.getReferenceVolatile(thread, link) == carrier ? (Thread) thread : null;
      }
    }
    return null;
  }

  /** Its CPU time, or a negative number if that is not known. */
  public long cpuNanos(CarrierProbe probe) {
    return probe.cpuNanos(carrier);
  }

  /** Whether it wants no CPU just now. Takes a fraction of a millisecond. */
  public boolean isBlocked(CarrierProbe probe) {
    long before = probe.cpuNanos(carrier);
    Jdk.pausePlatformThread(200_000);
    return probe.isBlocked(carrier, before);
  }
}
