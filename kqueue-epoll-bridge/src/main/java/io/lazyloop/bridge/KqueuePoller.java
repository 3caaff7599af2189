package io.lazyloop.bridge;

import static io.lazyloop.bridge.KqueueAbi.EINTR;
import static io.lazyloop.bridge.KqueueAbi.EINVAL;
import static io.lazyloop.bridge.KqueueAbi.EPIPE;
import static io.lazyloop.bridge.KqueueAbi.EVFILT_READ;
import static io.lazyloop.bridge.KqueueAbi.EVFILT_WRITE;
import static io.lazyloop.bridge.KqueueAbi.EV_ADD;
import static io.lazyloop.bridge.KqueueAbi.EV_CLEAR;
import static io.lazyloop.bridge.KqueueAbi.EV_DELETE;
import static io.lazyloop.bridge.KqueueAbi.EV_EOF;
import static io.lazyloop.bridge.KqueueAbi.EV_ONESHOT;
import static io.lazyloop.bridge.KqueueAbi.FFLAGS_OFFSET;
import static io.lazyloop.bridge.KqueueAbi.FILTER_OFFSET;
import static io.lazyloop.bridge.KqueueAbi.FLAGS_OFFSET;
import static io.lazyloop.bridge.KqueueAbi.IDENT_OFFSET;
import static io.lazyloop.bridge.KqueueAbi.NOTE_TRIGGER;
import static io.lazyloop.bridge.KqueueAbi.UDATA_OFFSET;
import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The poller contract on the kqueue of macOS and FreeBSD.
 *
 * <p>A descriptor has a read and a write filter, each with {@code EV_CLEAR} and with its generation
 * in {@code udata}. Neither tells of urgent data on both systems, so every readable event counts as
 * {@link #EXCEPTIONAL}.
 */
public final class KqueuePoller implements Poller {
  static final String LIBRARY_PROPERTY = "lazyloop.internal.kqueueLibrary";

  /** The user event that wakes a poll. Other user events go by a descriptor's number. */
  private static final int WAKE_UP = Integer.MAX_VALUE;

  /** macOS refuses a timeout that is too long. */
  private static final long LONGEST_WAIT_NANOS = 1_000_000L * 1_000_000_000;

  private final KqueueAbi abi;
  private final KqueueCalls calls;
  private final int queue;

  // Used by the polling thread alone.
  private final MemorySegment events;
  private final MemorySegment timeout;
  private final MemorySegment pollErrno;

  /** Made once and then only read, so that waking allocates nothing. */
  private final MemorySegment trigger;

  /** Receives the {@code errno} of every wake-up call. Nothing depends on its value. */
  private final MemorySegment wakeErrno;

  /** Set by any waker, cleared by the polling thread when it has collected the wake-up. */
  private final AtomicBoolean wakePending = new AtomicBoolean();

  KqueuePoller(KqueueAbi abi, KqueueCalls calls) {
    this.abi = abi;
    this.calls = calls;
    Arena arena = Arena.ofAuto();
    events = allocateEvents(arena, MAX_EVENTS);
    timeout = arena.allocate(JAVA_LONG, 2);
    pollErrno = arena.allocate(NativeKqueue.ERRNO);
    wakeErrno = arena.allocate(NativeKqueue.ERRNO);
    trigger = allocateEvents(arena, 1);
    // No flags: on FreeBSD, EV_CLEAR in the same change would undo the trigger.
    put(trigger, WAKE_UP, abi.userFilter, 0, NOTE_TRIGGER, 0);
    queue = calls.kqueue();
    if (queue < 0) {
      throw new UnsupportedOperationException("kqueue failed with errno " + -queue);
    }
    int result = change(WAKE_UP, abi.userFilter, EV_ADD | EV_CLEAR, 0, 0);
    if (result < 0) {
      calls.close(queue);
      throw new UnsupportedOperationException("adding a user event failed with errno " + -result);
    }
  }

  /**
   * Opens a poller on the system's kqueue, or on the libkqueue that the system property {@code
   * lazyloop.internal.kqueueLibrary} names.
   *
   * @throws UnsupportedOperationException with the reason, if this system has none to give
   */
  public static KqueuePoller open() {
    if (ADDRESS.byteSize() != Long.BYTES) {
      throw new UnsupportedOperationException("it needs a 64-bit JVM");
    }
    String library = System.getProperty(LIBRARY_PROPERTY, "");
    return library.isEmpty()
        ? new KqueuePoller(
            KqueueAbi.ofSystem(System.getProperty("os.name")), NativeKqueue.ofSystem())
        : new KqueuePoller(KqueueAbi.LIBKQUEUE, NativeKqueue.ofLibrary(library));
  }

  @Override
  public int add(int fd, int generation) {
    int result = watch(fd, EVFILT_READ, generation);
    if (result < 0) {
      return result;
    }
    result = watch(fd, EVFILT_WRITE, generation);
    // A selector's descriptor is itself a kqueue, which has no write filter.
    if (result == 0 || result == -EINVAL) {
      return 0;
    }
    remove(fd);
    return result;
  }

  private int watch(int fd, int filter, int generation) {
    int result = change(fd, filter, EV_ADD | EV_CLEAR, 0, generation);
    if (result != -EPIPE) {
      return result;
    }
    // A pipe whose other end has gone refuses the filter. A thread that found the pipe full just
    // before that is about to wait, so a user event has to tell it.
    result = change(fd, abi.userFilter, EV_ADD | EV_ONESHOT, 0, generation);
    return result < 0 ? result : change(fd, abi.userFilter, 0, NOTE_TRIGGER, generation);
  }

  @Override
  public void remove(int fd) {
    // Deleting a filter that is already gone fails with ENOENT or EBADF, which does no harm.
    change(fd, EVFILT_READ, EV_DELETE, 0, 0);
    change(fd, EVFILT_WRITE, EV_DELETE, 0, 0);
    change(fd, abi.userFilter, EV_DELETE, 0, 0);
  }

  /** With no room for events the call neither waits nor takes any, and fails through errno. */
  private int change(int ident, int filter, int flags, int fflags, int generation) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment change = allocateEvents(arena, 1);
      put(change, ident, filter, flags, fflags, generation);
      int result =
          calls.kevent(arena.allocate(NativeKqueue.ERRNO), queue, change, 1, NULL, 0, NULL);
      // After EINTR the change has been applied.
      return result == -EINTR ? 0 : result;
    }
  }

  @Override
  public int poll(long timeoutNanos) {
    long nanos = Math.min(timeoutNanos, LONGEST_WAIT_NANOS);
    timeout.setAtIndex(JAVA_LONG, 0, nanos / 1_000_000_000);
    timeout.setAtIndex(JAVA_LONG, 1, nanos % 1_000_000_000);
    int count =
        calls.kevent(
            pollErrno,
            queue,
            NULL,
            0,
            events,
            MAX_EVENTS,
            timeoutNanos == FOREVER ? NULL : timeout);
    if (count < 0 && count != -EINTR) {
      throw new IllegalStateException("kevent failed with errno " + -count);
    }
    return count <= 0 ? 0 : withoutWakeUp(count);
  }

  private int withoutWakeUp(int count) {
    for (int event = 0; event < count; event++) {
      if (fd(event) == WAKE_UP) {
        MemorySegment.copy(events, offset(count - 1), events, offset(event), abi.eventBytes);
        wakePending.set(false);
        return count - 1;
      }
    }
    return count;
  }

  @Override
  public int fd(int event) {
    return (int) events.get(JAVA_LONG, offset(event) + IDENT_OFFSET);
  }

  @Override
  public int generation(int event) {
    return (int) events.get(JAVA_LONG, offset(event) + UDATA_OFFSET);
  }

  @Override
  public int readiness(int event) {
    int flags = events.get(JAVA_SHORT, offset(event) + FLAGS_OFFSET);
    return switch (events.get(JAVA_SHORT, offset(event) + FILTER_OFFSET)) {
      case EVFILT_READ -> READABLE | EXCEPTIONAL;
      case EVFILT_WRITE -> (flags & EV_EOF) == 0 ? WRITABLE : WRITABLE | EXCEPTIONAL;
      default -> READABLE | WRITABLE | EXCEPTIONAL;
    };
  }

  @Override
  public void wake() {
    if (!wakePending.getAndSet(true)) {
      calls.kevent(wakeErrno, queue, trigger, 1, NULL, 0, NULL);
    }
  }

  @Override
  public void close() {
    calls.close(queue);
  }

  private MemorySegment allocateEvents(Arena arena, int count) {
    return arena.allocate(offset(count), Long.BYTES);
  }

  private void put(
      MemorySegment change, int ident, int filter, int flags, int fflags, int generation) {
    change.set(JAVA_LONG, IDENT_OFFSET, ident);
    change.set(JAVA_SHORT, FILTER_OFFSET, (short) filter);
    change.set(JAVA_SHORT, FLAGS_OFFSET, (short) flags);
    change.set(JAVA_INT, FFLAGS_OFFSET, fflags);
    change.set(JAVA_LONG, UDATA_OFFSET, generation);
  }

  private long offset(int event) {
    return (long) event * abi.eventBytes;
  }
}
