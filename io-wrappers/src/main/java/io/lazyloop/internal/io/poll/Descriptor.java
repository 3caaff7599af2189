package io.lazyloop.internal.io.poll;

import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.policy.Affinity;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** One use of a descriptor number, from its first operation on a green thread until its close. */
public final class Descriptor extends Affinity {
  private static final AtomicIntegerFieldUpdater<Descriptor> REGISTERING =
      AtomicIntegerFieldUpdater.newUpdater(Descriptor.class, "registering");

  /** A try that finds data saves an unmount, which on a framework's stack costs about this many. */
  private static final int TRIES_PER_HIT = 32;

  /** With no tries left, a reader skips this many and makes one, as its peer may have changed. */
  private static final int SKIPS_PER_TRY = 15;

  public final int fd;
  final int generation;
  public final WaitSlot reading = new WaitSlot();
  final WaitSlot writing = new WaitSlot();

  /**
   * Set for good by a loop or a closer, before it signals: a short read no longer proves anything.
   */
  public volatile boolean exceptional;

  /** Set by the closer, before the number can be used again. */
  volatile boolean closed;

  /**
   * Reader. The last read left nothing behind, so there is no more to read before the next edge.
   */
  public boolean drained;

  /** Reader. The tries that are left; below 0, the number skipped since the last. */
  private byte triesLeft;

  /** Set once by a green thread that selects, if this is a selector's epoll. */
  volatile @Nullable GreenSelector selector;

  /** The loop that polls it. Written by the reader or the writer, whichever is registering. */
  private volatile @Nullable Loop home;

  @SuppressWarnings("unused") // through REGISTERING
  private volatile int registering;

  Descriptor(int fd, int generation) {
    this.fd = fd;
    this.generation = generation;
  }

  /** Reader, when no poll has reported data. Returns whether to ask the kernel before waiting. */
  public boolean takeTry() {
    if (--triesLeft < -SKIPS_PER_TRY) {
      triesLeft = 0;
    }
    return triesLeft >= 0;
  }

  /** Reader. */
  public void tryFoundData() {
    triesLeft = TRIES_PER_HIT;
  }

  /**
   * Makes sure that some loop polls it, and moves it after its thread. A registration reports what
   * is ready already, so no edge is lost before the first or between two.
   *
   * @return 0, or the negated {@code errno}
   */
  public int register(@Nullable Carrier carrier, Loop fallback) {
    Loop current = home;
    if (current == null) {
      return moveTo(carrier == null ? fallback : carrier.loop());
    }
    if (carrier != null && carrier.servesLoop()) {
      Loop wanted = Io.scheduler().homeFor(this, current, carrier.loop());
      if (wanted != current) {
        moveTo(wanted);
      }
    }
    return 0;
  }

  @NotInlined
  private int moveTo(Loop target) {
    if (!REGISTERING.compareAndSet(this, 0, 1)) {
      return 0; // the other direction is at it, and signals if it fails
    }
    try {
      Loop old = home;
      if (old == target) {
        return 0;
      }
      int error = Reactor.of(target).watch(this);
      if (error == 0) {
        home = target;
        if (old != null) {
          Reactor.of(old).unwatch(this);
        }
      }
      return old == null ? error : 0;
    } finally {
      registering = 0;
      if (home == null) {
        wake(reading);
        wake(writing);
      }
    }
  }

  /**
   * The number is about to be closed or replaced. The kernel drops the registration with the file;
   * if a duplicate keeps that alive, its events carry a generation that no longer matches.
   */
  public void close() {
    closed = true;
    Loop old = home;
    if (old != null) {
      Reactor.of(old).dropped();
    }
  }

  @Nullable Loop home() {
    return home;
  }

  /** Ends a wait from outside the loops, and keeps any later one from being skipped into. */
  void wake(WaitSlot direction) {
    exceptional = true;
    if (direction.signal()) {
      direction.run();
    }
  }
}
