package io.lazyloop.agent.threads;

import static io.lazyloop.internal.io.HookResult.PASS_LONG;

import io.lazyloop.agent.jdk.ThreadFields;
import io.lazyloop.agent.jdk.ThreadSnapshot;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The handlers that add converted threads to the answers of {@code ThreadMXBean}, which the JVM has
 * given for platform threads. They name no type of {@code java.management}, so that they load none.
 */
public final class TwinBean {
  private TwinBean() {}

  public static int count(int platform) {
    return platform + Twin.aliveCount();
  }

  public static int daemonCount(int platform) {
    int count = platform;
    for (Twin twin : Twin.alive()) {
      count += ThreadFields.isDaemon(twin.original()) ? 1 : 0;
    }
    return count;
  }

  /** The two peaks need not have come at the same time, so this may be too high. */
  public static int peakCount(int platform) {
    return platform + Math.max(Twin.PEAK.get(), Twin.aliveCount());
  }

  public static void resetPeak() {
    Twin.PEAK.set(Twin.aliveCount());
  }

  public static long startedCount(long platform) {
    return platform + ThreadCensus.green();
  }

  public static long[] ids(long[] platform) {
    List<Twin> twins = Twin.alive();
    long[] ids = Arrays.copyOf(platform, platform.length + twins.size());
    for (int index = 0; index < twins.size(); index++) {
      ids[platform.length + index] = twins.get(index).id();
    }
    return ids;
  }

  public static void describe(@Nullable Object[] infos, long[] ids, int depth) {
    describeLocks(infos, ids, false, false, depth);
  }

  public static void describeLocksInFull(
      @Nullable Object[] infos, long[] ids, boolean monitors, boolean synchronizers) {
    describeLocks(infos, ids, monitors, synchronizers, Integer.MAX_VALUE);
  }

  /** One of the bean's methods lets null through, for which the JVM lists its own threads. */
  public static void describeLocks(
      @Nullable Object[] infos,
      long @Nullable [] ids,
      boolean monitors,
      boolean synchronizers,
      int depth) {
    if (ids != null && hasAnyToDescribe()) {
      new TwinDump(monitors, synchronizers, depth).complete(infos, ids);
    }
  }

  public static Object @Nullable [] dump(
      Object[] platform, boolean monitors, boolean synchronizers, int depth) {
    return !hasAnyToDescribe()
        ? null
        : new TwinDump(monitors, synchronizers, depth).appendTo(platform);
  }

  public static long @Nullable [] deadlocked(long @Nullable [] platform) {
    return !hasAnyToDescribe() ? null : Deadlocks.addTo(platform, true);
  }

  public static long @Nullable [] deadlockedOnMonitors(long @Nullable [] platform) {
    return !hasAnyToDescribe() ? null : Deadlocks.addTo(platform, false);
  }

  /** On a JDK update whose snapshots have other members, the JVM's own answers stand. */
  private static boolean hasAnyToDescribe() {
    try {
      return Twin.aliveCount() > 0 && ThreadSnapshot.areSafe();
    } catch (LinkageError unknownJdk) {
      return false;
    }
  }

  public static long ownCpuTime(Object bean) {
    Twin twin = Twin.current();
    return twin == null ? PASS_LONG : TwinUsage.cpuTime(twin, bean);
  }

  public static void cpuTimes(long[] times, long[] ids, Object bean) {
    for (int index = 0; index < times.length; index++) {
      Twin twin = times[index] < 0 ? Twin.aliveWithId(ids[index]) : null;
      if (twin != null) {
        times[index] = TwinUsage.cpuTime(twin, bean);
      }
    }
  }

  public static long ownAllocation(Object bean) {
    Twin twin = Twin.current();
    return twin == null ? PASS_LONG : TwinUsage.allocation(twin, bean);
  }

  public static long allocation(long platform, long id, Object bean) {
    Twin twin = platform < 0 ? Twin.aliveWithId(id) : null;
    return twin == null ? platform : TwinUsage.allocation(twin, bean);
  }

  public static void allocations(long[] sizes, long[] ids, Object bean) {
    for (int index = 0; index < sizes.length; index++) {
      sizes[index] = allocation(sizes[index], ids[index], bean);
    }
  }
}
