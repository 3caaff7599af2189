package io.lazyloop.internal.io.poll;

import io.lazyloop.bridge.ForeignEpoll;
import java.util.Arrays;

/**
 * The channels that a selector has no interest in just now, and that stay in its epoll all the
 * same. Servers pause reading for each request and resume after it, at two system calls a time.
 * Events for such a channel are dropped, and one that stays ready is removed after all.
 *
 * <pre>
 * from     to       when
 * OTHER    READS    the JDK adds or changes it, for reading alone
 * READS    PAUSED   the JDK would remove it
 * PAUSED   READS    the JDK would add it again, for reading alone
 * PAUSED   OTHER    it is removed: it stays ready, is wanted for more, or its key is cancelled
 * READS    OTHER    the JDK changes it, or its key is cancelled
 * </pre>
 *
 * It belongs to whoever holds the selector's monitor.
 */
public final class PausedInterests {
  private static final byte OTHER = 0;
  private static final byte READS = 1;

  /** Each dropped event adds one to this. */
  private static final byte PAUSED = 2;

  /** A selector may come round a few times before the request's thread has read. */
  private static final int MAX_DROPPED_EVENTS = 4;

  private final int epollFd;

  /** By descriptor number. */
  private byte[] states = new byte[0];

  PausedInterests(int epollFd) {
    this.epollFd = epollFd;
  }

  /** Takes a call of {@code epoll_ctl}. Returns false if the JDK must make it. */
  public boolean change(int operation, int fd, int mask) {
    byte state = stateOf(fd);
    if (operation == ForeignEpoll.DELETE && state == READS) {
      states[fd] = PAUSED;
      return true;
    }
    boolean reads = operation != ForeignEpoll.DELETE && mask == ForeignEpoll.READABLE;
    if (!reads) {
      forget(fd);
      return false;
    }
    if (fd >= states.length) {
      states = Arrays.copyOf(states, Math.max(fd + 1, 2 * states.length));
    }
    states[fd] = READS;
    return state >= PAUSED;
  }

  /** Makes the epoll agree with the JDK about this channel. */
  public void forget(int fd) {
    if (stateOf(fd) >= PAUSED) {
      ForeignEpoll.remove(epollFd, fd);
    }
    if (fd < states.length) {
      states[fd] = OTHER;
    }
  }

  void removeAll() {
    for (int fd = 0; fd < states.length; fd++) {
      forget(fd);
    }
    states = new byte[0];
  }

  int collect(long events, int capacity) {
    while (true) {
      int count = ForeignEpoll.collect(epollFd, events, capacity);
      // A full array may hide wanted events behind the dropped ones, and no edge would follow.
      boolean full = count == capacity;
      int kept = 0;
      for (int index = 0; index < count; index++) {
        int fd = ForeignEpoll.fdAt(events, index);
        if (stateOf(fd) < PAUSED) {
          ForeignEpoll.put(events, kept++, fd, ForeignEpoll.maskAt(events, index));
        } else if (full || ++states[fd] > PAUSED + MAX_DROPPED_EVENTS) {
          forget(fd);
        }
      }
      if (count < 0 || !full || kept == count) {
        return Math.min(count, kept);
      }
    }
  }

  private byte stateOf(int fd) {
    return fd < states.length ? states[fd] : OTHER;
  }
}
