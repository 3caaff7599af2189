package io.lazyloop.internal.io.file;

import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.EventFd;
import io.lazyloop.bridge.IoUring;
import io.lazyloop.bridge.Libc;
import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.loop.Loop;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A thread that submits file reads to its io_uring and resumes their threads.
 *
 * <p>Carriers do not submit, because the kernel finishes a request on the thread that submitted it:
 * a carrier may be stuck in the kernel by then, or have retired and so cancelled it.
 */
final class FileRing extends Thread {
  private static final int LOOPS_PER_RING = 8;
  private static final int ENTRIES = 256;

  /** The most kernel threads for reads that their file system cannot make asynchronously. */
  private static final int KERNEL_WORKERS = 64;

  private static final int WAKE_UP_TAG = -1;
  private static final long REFUSAL_PAUSE_NANOS = 1_000_000;

  /** Each is set once, by the green thread that first needs it. */
  private static final AtomicReferenceArray<@Nullable FileRing> RINGS =
      new AtomicReferenceArray<>(Math.ceilDiv(Io.scheduler().loopCount(), LOOPS_PER_RING));

  /** Written by the one thread that is starting a ring. */
  private static final AtomicBoolean STARTING = new AtomicBoolean();

  private final IoUring ring;
  private final EventFd wakeUp;

  /**
   * Linked, so that one compare-and-set adds a request. Array queues claim a slot and then fill it,
   * and a stack overflow in an application's thread between the two would block the queue for good.
   */
  private final ConcurrentLinkedQueue<AsyncRead> queue = new ConcurrentLinkedQueue<>();

  /** Set by the ring's thread before its last look at the queue. Cleared by it or by its waker. */
  private final AtomicBoolean asleep = new AtomicBoolean();

  /**
   * Whether the ring's thread sleeps by parking, and not in the kernel. It writes this before
   * {@code asleep}. It parks when nothing is in flight, because a native call would delay the JVM's
   * exit.
   */
  private volatile boolean parks;

  // Only the ring's own thread uses these.
  private final long wakeUpBuffer = Libc.allocate(Long.BYTES);
  private final @Nullable AsyncRead[] inFlight = new AsyncRead[ENTRIES - 1];
  private final IntArrayList freeTags = new IntArrayList(ENTRIES, WAKE_UP_TAG);
  private boolean wakeUpArmed;

  private FileRing(int index, IoUring ring, EventFd wakeUp) {
    super(Io.machine().threadGroup(), null, "lazyloop-file-ring-" + index, 0, false);
    setDaemon(true);
    setContextClassLoader(null);
    this.ring = ring;
    this.wakeUp = wakeUp;
    for (int tag = 0; tag < inFlight.length; tag++) {
      freeTags.addInt(tag);
    }
  }

  /** Returns false if there is no ring to take it. */
  static boolean offer(AsyncRead read, Loop loop) {
    int index = loop.index() / LOOPS_PER_RING;
    FileRing ring = RINGS.get(index);
    if (ring == null) {
      ring = tryStart(index);
    }
    if (ring == null) {
      return false;
    }
    ring.queue.add(read);
    if (ring.asleep.get() && ring.asleep.getAndSet(false)) {
      ring.wake();
    }
    return true;
  }

  /** Ends the ring's sleep. If {@code parks} is stale, the ring has already woken by itself. */
  private void wake() {
    if (parks) {
      LockSupport.unpark(this);
    } else {
      wakeUp.signal();
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // the starter may be queued behind this thread
  private static @Nullable FileRing tryStart(int index) {
    while (!STARTING.compareAndSet(false, true)) {
      Thread.yield();
    }
    IoUring ring = null;
    EventFd wakeUp = null;
    try (Syscalls syscalls = new Syscalls()) {
      if (RINGS.get(index) == null) {
        ring = IoUring.open(ENTRIES);
        wakeUp = new EventFd(syscalls);
        FileRing started = new FileRing(index, ring, wakeUp);
        started.start();
        RINGS.set(index, started);
      }
    } catch (UnsupportedOperationException | OutOfMemoryError noDescriptorOrThread) {
      if (wakeUp != null) {
        wakeUp.close();
      }
      if (ring != null) {
        ring.close();
      }
    } finally {
      STARTING.set(false);
    }
    return RINGS.get(index);
  }

  @Override
  public void run() {
    ring.limitWorkers(KERNEL_WORKERS);
    while (true) {
      turn();
    }
  }

  /** A method of its own, because a loop that never returns is compiled late. */
  private void turn() {
    prepareRequests();
    parks = freeTags.size() == inFlight.length;
    asleep.set(true);
    if (parks) {
      Thread.interrupted(); // an interrupted thread would not park
      if (queue.isEmpty()) {
        LockSupport.park(this);
      }
      asleep.set(false);
      return;
    }
    int submitted = ring.submit(freeTags.isEmpty() || queue.isEmpty() ? 1 : 0);
    asleep.set(false);
    if (submitted < 0 && ring.unsubmitted() > 0) {
      while (ring.unsubmitted() > 0) {
        finish(ring.withdraw(), AsyncRead.NOT_MADE);
      }
      Thread.interrupted(); // an interrupted thread would not pause
      LockSupport.parkNanos(REFUSAL_PAUSE_NANOS);
    }
    while (ring.next()) {
      finish(ring.tag(), ring.result());
    }
  }

  private void prepareRequests() {
    if (!wakeUpArmed) {
      ring.read(wakeUp.fd(), wakeUpBuffer, Long.BYTES, 0, WAKE_UP_TAG);
      wakeUpArmed = true;
    }
    for (AsyncRead read; !freeTags.isEmpty() && (read = queue.poll()) != null; ) {
      int tag = freeTags.popInt();
      inFlight[tag] = read;
      read.prepareIn(ring, tag);
    }
  }

  private void finish(int tag, int result) {
    if (tag == WAKE_UP_TAG) {
      wakeUpArmed = false;
      return;
    }
    AsyncRead read = requireNonNull(inFlight[tag]);
    inFlight[tag] = null;
    freeTags.pushInt(tag);
    read.finish(result);
  }
}
