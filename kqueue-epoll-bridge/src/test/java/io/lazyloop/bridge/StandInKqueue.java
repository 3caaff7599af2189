package io.lazyloop.bridge;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * One BSD kqueue, modelled over Linux's real descriptors. It has its own copy of the structure and
 * the numbers, and fails on whatever it does not model. Epoll supplies the moments at which a BSD
 * kernel would run a filter, and {@code poll(2)} the filter's answer.
 */
final class StandInKqueue implements KqueueCalls {
  private static final int QUEUE = 12_345;
  private static final int READ_FILTER = -1;
  private static final int WRITE_FILTER = -2;
  private static final int ADD = 1;
  private static final int DELETE = 2;
  private static final int ONESHOT = 0x10;
  private static final int CLEAR = 0x20;
  private static final int EOF = 0x8000;
  private static final int TRIGGER = 0x01000000;
  private static final int ENOENT = 2;
  private static final int EINTR = 4;
  private static final int EBADF = 9;
  private static final int EINVAL = 22;
  private static final int EPIPE = 32;
  private static final int POLLIN = 1;
  private static final int POLLOUT = 4;
  private static final int POLLERR_OR_HUP = 0x18;
  private static final int POLLRDHUP = 0x2000;

  private record Key(long ident, int filter) {}

  /** The kernel's note of one filter on one open file. */
  private static final class Knote {
    String file = "";
    int flags;
    long udata;
  }

  private final StructLayout kevent;
  private final int userFilter;

  /** Set by {@link #kqueue}, before the queue is shared. */
  private Poller edges;

  // Guarded by this.
  private final Map<Key, Knote> knotes = new HashMap<>();
  private final Set<Key> active = new LinkedHashSet<>();
  private int callsUntilFailure;
  private int failure;

  private StandInKqueue(int extraWords, int userFilter) {
    this.userFilter = userFilter;
    kevent =
        MemoryLayout.structLayout(
            JAVA_LONG.withName("ident"),
            JAVA_SHORT.withName("filter"),
            JAVA_SHORT.withName("flags"),
            JAVA_INT.withName("fflags"),
            JAVA_LONG.withName("data"),
            JAVA_LONG.withName("udata"),
            MemoryLayout.sequenceLayout(extraWords, JAVA_LONG));
  }

  static StandInKqueue macOs() {
    return new StandInKqueue(0, -10);
  }

  static StandInKqueue freeBsd() {
    return new StandInKqueue(4, -11);
  }

  /** Makes one call fail; 1 is the next. With EINTR its changes are applied all the same. */
  synchronized void failCall(int call, int errno) {
    callsUntilFailure = call;
    failure = errno;
  }

  synchronized long filtersOf(int fd) {
    return knotes.keySet().stream().filter(key -> key.ident == fd).count();
  }

  boolean isOpen() {
    return edges != null;
  }

  @Override
  public int kqueue() {
    int errno = nextFailure();
    if (errno != 0) {
      return -errno;
    }
    edges = EpollPoller.open();
    return QUEUE;
  }

  @Override
  public void close(int queue) {
    assertThat(queue).isEqualTo(QUEUE);
    edges.close();
    edges = null;
  }

  @Override
  public int kevent(
      MemorySegment state,
      int queue,
      MemorySegment changes,
      int changeCount,
      MemorySegment events,
      int eventCount,
      MemorySegment timeout) {
    assertThat(queue).isEqualTo(QUEUE);
    assertThat(changeCount == 0 || eventCount == 0).as("receipts are not modelled").isTrue();
    int injected = nextFailure();
    for (int index = 0; index < changeCount && (injected == 0 || injected == EINTR); index++) {
      int errno = apply(element(changes, index));
      if (errno != 0) {
        return -errno;
      }
    }
    if (injected != 0 || eventCount == 0) {
      return -injected;
    }
    if (timeout.equals(MemorySegment.NULL)) {
      return await(events, eventCount, Long.MAX_VALUE);
    }
    long seconds = timeout.getAtIndex(JAVA_LONG, 0);
    long nanos = timeout.getAtIndex(JAVA_LONG, 1);
    return seconds < 0 || seconds > 100_000_000 || nanos < 0 || nanos >= 1_000_000_000
        ? -EINVAL
        : await(events, eventCount, seconds * 1_000_000_000 + nanos);
  }

  private synchronized int nextFailure() {
    return --callsUntilFailure == 0 ? failure : 0;
  }

  private synchronized int apply(MemorySegment change) {
    Key key = new Key(change.get(JAVA_LONG, at("ident")), change.get(JAVA_SHORT, at("filter")));
    int flags = change.get(JAVA_SHORT, at("flags"));
    assertThat(flags & ~(ADD | DELETE | ONESHOT | CLEAR))
        .as("flags that are not modelled")
        .isZero();
    boolean user = key.filter == userFilter;
    String file = fileOf(key);
    if (!user && key.filter != READ_FILTER && key.filter != WRITE_FILTER) {
      return EINVAL;
    }
    if (!user && file.isEmpty()) {
      return EBADF;
    }
    Knote knote = live(key);
    boolean isNew = knote == null;
    if (isNew) {
      int refusal = (flags & ADD) == 0 ? ENOENT : refusal(key, file);
      if (refusal != 0) {
        return refusal;
      }
      assertThat(flags & (CLEAR | ONESHOT))
          .as("level-triggered filters are not modelled")
          .isNotZero();
      knote = new Knote();
      knote.file = file;
      knote.flags = flags;
      knotes.put(key, knote);
      if (!user && live(new Key(key.ident, READ_FILTER + WRITE_FILTER - key.filter)) == null) {
        edges.add((int) key.ident, 0);
      }
    }
    knote.udata = change.get(JAVA_LONG, at("udata"));
    // As on FreeBSD, a user event is triggered only by a later change without EV_CLEAR.
    boolean triggered =
        !isNew && (flags & CLEAR) == 0 && change.get(JAVA_INT, at("fflags")) == TRIGGER;
    if ((flags & DELETE) != 0) {
      knotes.remove(key);
      active.remove(key);
    } else if (user ? triggered : answer(key) != 0) {
      active.add(key);
      edges.wake();
    }
    return 0;
  }

  private int refusal(Key key, String file) {
    if (key.filter != WRITE_FILTER) {
      return 0;
    }
    if (file.contains("eventpoll")) {
      return EINVAL;
    }
    return file.startsWith("pipe") && (answer(key) & POLLERR_OR_HUP) != 0 ? EPIPE : 0;
  }

  private int await(MemorySegment events, int capacity, long timeoutNanos) {
    long start = System.nanoTime();
    for (long remaining = 0; ; ) {
      while (noteEdges(remaining) > 0) {
        remaining = 0;
      }
      int count = collect(events, capacity);
      remaining = timeoutNanos - (System.nanoTime() - start);
      if (count > 0 || remaining <= 0) {
        return count;
      }
    }
  }

  private int noteEdges(long timeoutNanos) {
    int count = edges.poll(timeoutNanos);
    synchronized (this) {
      for (int event = 0; event < count; event++) {
        if ((edges.readiness(event) & Poller.READABLE) != 0) {
          active.add(new Key(edges.fd(event), READ_FILTER));
        }
        if ((edges.readiness(event) & Poller.WRITABLE) != 0) {
          active.add(new Key(edges.fd(event), WRITE_FILTER));
        }
      }
    }
    return count;
  }

  /** Like the kernel, asks each active filter again before it reports. */
  private synchronized int collect(MemorySegment events, int capacity) {
    int count = 0;
    for (Iterator<Key> keys = active.iterator(); keys.hasNext() && count < capacity; ) {
      Key key = keys.next();
      keys.remove();
      Knote knote = live(key);
      int answer = key.filter == userFilter ? POLLIN : answer(key);
      if (knote != null && answer != 0) {
        MemorySegment event = element(events, count++).fill((byte) 0x5a);
        event.set(JAVA_LONG, at("ident"), key.ident);
        event.set(JAVA_SHORT, at("filter"), (short) key.filter);
        event.set(
            JAVA_SHORT,
            at("flags"),
            (short) (knote.flags | ((answer & (POLLERR_OR_HUP | POLLRDHUP)) != 0 ? EOF : 0)));
        event.set(JAVA_LONG, at("udata"), knote.udata);
        if ((knote.flags & ONESHOT) != 0) {
          knotes.remove(key);
        }
      }
    }
    return count;
  }

  /** A knote goes when its descriptor is closed. */
  private Knote live(Key key) {
    return knotes.computeIfPresent(
        key, (_, knote) -> knote.file.equals(fileOf(key)) ? knote : null);
  }

  private String fileOf(Key key) {
    try {
      return key.filter == userFilter
          ? ""
          : Files.readSymbolicLink(Path.of("/proc/self/fd/" + key.ident)).toString();
    } catch (IOException notOpen) {
      return "";
    }
  }

  /** The {@code revents} of the filter's direction. */
  private static int answer(Key key) {
    try (Syscalls syscalls = new Syscalls()) {
      long request = syscalls.scratch;
      NativeMemory.putInt(request, (int) key.ident);
      NativeMemory.putInt(request + 4, key.filter == READ_FILTER ? POLLIN | POLLRDHUP : POLLOUT);
      NativeMemory.putLong(request + 8, 0);
      NativeMemory.putLong(request + 16, 0);
      syscalls.call(LinuxAbi.SYS_PPOLL, request, 1, request + 8, 0, 0, 0);
      return NativeMemory.getInt(request + 4) >>> 16;
    }
  }

  private MemorySegment element(MemorySegment array, int index) {
    return array.asSlice(index * kevent.byteSize(), kevent);
  }

  private long at(String field) {
    return kevent.byteOffset(MemoryLayout.PathElement.groupElement(field));
  }
}
