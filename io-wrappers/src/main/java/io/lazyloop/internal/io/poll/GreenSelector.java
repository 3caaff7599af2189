package io.lazyloop.internal.io.poll;

import io.lazyloop.bridge.ForeignEpoll;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Loop;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Spares a JDK selector system calls while green threads select on it: those of a wake-up here, and
 * those of a paused interest in {@link PausedInterests}. Its own epoll still says what is ready, so
 * a select gives exactly the keys that it would on stock.
 *
 * <pre>
 * from          to      by        when
 * KERNEL        LISTENS selector  a green thread selects
 * LISTENS       WOKEN   waker     in place of writing to the eventfd; it then signals the wait
 * WOKEN         LISTENS selector  in place of reading the eventfd
 * LISTENS,WOKEN KERNEL  selector  another kind of thread selects; it repeats a wake-up for itself
 * </pre>
 *
 * The selector forgets the wait's edge and then looks at this state, and a waker does the reverse.
 */
public final class GreenSelector {
  private static final int KERNEL = 0;
  private static final int LISTENS = 1;
  private static final int WOKEN = 2;

  private final AtomicInteger state = new AtomicInteger();
  private final Descriptor epoll;

  /** Belongs to whoever holds the selector's monitor. */
  public final PausedInterests interests;

  private GreenSelector(Descriptor epoll) {
    this.epoll = epoll;
    interests = new PausedInterests(epoll.fd);
  }

  /** The state of the selector with this epoll, if a green thread has ever selected on it. */
  public static @Nullable GreenSelector find(int epollFd) {
    Descriptor epoll = Waits.DESCRIPTORS.find(epollFd);
    return epoll == null ? null : epoll.selector;
  }

  /** A green thread is in a select. */
  public static GreenSelector enter(int epollFd) {
    Descriptor epoll = Waits.DESCRIPTORS.open(epollFd);
    GreenSelector selector = epoll.selector;
    if (selector == null) {
      selector = new GreenSelector(epoll);
      epoll.selector = selector;
    }
    if (selector.state.get() == KERNEL) {
      selector.state.set(LISTENS);
    }
    return selector;
  }

  /** Whether the last select was a green thread's. */
  public boolean isInUse() {
    return state.get() != KERNEL;
  }

  /** Another kind of thread is about to select. Returns whether a wake-up is owed to it. */
  public boolean leave() {
    interests.removeAll();
    return state.getAndSet(KERNEL) == WOKEN;
  }

  /** Selector, before it asks the kernel. */
  public boolean isWoken() {
    epoll.reading.forgetEdge();
    return state.get() == WOKEN;
  }

  /** Selector. Returns false if the wake-up came through the eventfd. */
  public boolean clearWakeUp() {
    return state.compareAndSet(WOKEN, LISTENS);
  }

  /** Any thread. Returns false if the caller must write to the eventfd instead. */
  public boolean wakeUp() {
    if (!state.compareAndSet(LISTENS, WOKEN)) {
      return false;
    }
    if (epoll.reading.signal()) {
      queueAsEvent();
    }
    return true;
  }

  /**
   * The selector resumes where and when an event would resume it. An unpark would hand it to the
   * waker's loop ahead of the queue, so that it woke once for each request instead of for many.
   */
  private void queueAsEvent() {
    Loop home = epoll.home();
    epoll.reading.readySince(System.nanoTime());
    Carrier carrier = Carrier.ofGreenThread();
    try {
      if (home == null) {
        epoll.reading.run();
      } else if (carrier != null && carrier.loop() == home && carrier.hold()) {
        try {
          home.addEvent(epoll.reading);
        } finally {
          carrier.letGo();
        }
      } else {
        home.post(epoll.reading);
      }
    } catch (OutOfMemoryError full) {
      epoll.reading.run(); // The JDK's unpark waits for memory.
    }
  }

  /**
   * Selector. Fills the JDK's array as {@code epoll_wait} would have without this class.
   *
   * @return the number of events, or a negative one if the kernel refused
   */
  public int collect(long events, int capacity, int wakeUpFd) {
    boolean woken = isWoken();
    int count = interests.collect(events, woken ? capacity - 1 : capacity);
    if (woken && count >= 0) {
      ForeignEpoll.put(events, count++, wakeUpFd, ForeignEpoll.READABLE);
    }
    return count;
  }
}
