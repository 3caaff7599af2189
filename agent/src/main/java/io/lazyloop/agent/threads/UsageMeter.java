package io.lazyloop.agent.threads;

import io.lazyloop.agent.jdk.ThreadAccess;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A green thread's share of a figure that the JVM keeps for its carriers, such as CPU time. It is
 * read at both ends of each slice, so a thread is metered only from the first time that somebody
 * asks.
 *
 * <pre>
 * from   to     by       when                     the period that was open
 * any    open   carrier  a slice begins           counts, if a carrier opened it
 * open   closed carrier  its slice ends           counts
 * any    open   reader   the thread is mounted    counts, if on that carrier or opened by one
 * </pre>
 *
 * A slice that began before the meter has no observed end. So a period that a reader opened counts
 * only as far as a reader has seen it go on.
 */
@SuppressWarnings("ReferenceEquality") // Threads are known by identity.
final class UsageMeter implements Consumer<Runnable> {
  /** The total up to the carrier's reading {@code since}, or in all if there is no carrier. */
  private record Period(long total, @Nullable Thread carrier, long since, boolean endIsObserved) {}

  /** From a platform thread's id to its figure, which is negative while it is switched off. */
  private final LongUnaryOperator gauge;

  /** Replaced by carriers and readers. */
  private final AtomicReference<Period> period =
      new AtomicReference<>(new Period(0, null, 0, false));

  UsageMeter(LongUnaryOperator gauge) {
    this.gauge = gauge;
  }

  @Override
  public void accept(Runnable slice) {
    Thread carrier = Thread.currentThread();
    mark(carrier, true);
    try {
      slice.run();
    } finally {
      mark(carrier, false);
    }
  }

  /** The thread may be on its next carrier before the last one has marked the end. */
  private void mark(Thread carrier, boolean begins) {
    try {
      Period seen;
      Period next;
      do {
        seen = period.get();
        if (!begins && seen.carrier != carrier) {
          return;
        }
        long now = gauge.applyAsLong(ThreadAccess.id(carrier));
        long total =
            begins && !seen.endIsObserved
                ? seen.total
                : seen.carrier == carrier ? totalAt(seen, now) : totalNow(seen);
        next = new Period(total, begins ? carrier : null, now, begins);
      } while (!period.compareAndSet(seen, next));
    } catch (OutOfMemoryError full) {
      // The slice must run all the same.
    }
  }

  /** Never returns less than before. The supplier gives the thread's carrier, if it is mounted. */
  long read(Supplier<@Nullable Thread> mountedOn) {
    while (true) {
      Period seen = period.get();
      Thread carrier = seen.endIsObserved ? seen.carrier : mountedOn.get();
      if (carrier == null) {
        return seen.total;
      }
      long now = gauge.applyAsLong(ThreadAccess.id(carrier));
      long total = carrier == seen.carrier ? totalAt(seen, now) : seen.total;
      if (period.compareAndSet(seen, new Period(total, carrier, now, seen.endIsObserved))) {
        return total;
      }
    }
  }

  private long totalNow(Period open) {
    Thread carrier = open.carrier;
    return carrier == null
        ? open.total
        : totalAt(open, gauge.applyAsLong(ThreadAccess.id(carrier)));
  }

  private static long totalAt(Period open, long now) {
    return open.since < 0 ? open.total : open.total + Math.max(0, now - open.since);
  }
}
