package io.lazyloop.internal.io.poll;

import static io.lazyloop.internal.io.JdkIo.JDK;

import io.lazyloop.bridge.EventFd;
import io.lazyloop.bridge.Libc;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.loop.Carrier;
import java.io.FileDescriptor;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the JDK's poller, for every virtual thread: waits for readiness, and ends such
 * waits.
 */
public final class Waits {
  public static final Descriptors DESCRIPTORS = new Descriptors();

  /** {@code Net.POLLIN} on Linux, macOS and FreeBSD. */
  private static final int POLLIN = 1;

  private Waits() {}

  /** Initialises the classes that waits need: see {@link Io#initialize}. */
  public static void loadClasses() throws ClassNotFoundException {
    Io.initialize(Descriptor.class, WaitSlot.class, GreenSelector.class, PausedInterests.class);
  }

  /**
   * Parks until the descriptor may be ready, as after any wake-up the JDK tries again.
   *
   * @param nanos the longest wait, or 0 for no limit
   */
  public static boolean await(int fd, int event, long nanos, @Nullable BooleanSupplier isOpen)
      throws IOException {

    Descriptor descriptor = DESCRIPTORS.open(fd);
    WaitSlot direction = event == POLLIN ? descriptor.reading : descriptor.writing;
    int error = descriptor.register(Carrier.current(), Io.scheduler().loop(0));
    if (direction.enter(Thread.currentThread())) {
      try {
        // A closer marks the channel and then signals; this thread has entered and then looks.
        if (error == 0 && (isOpen == null || isOpen.getAsBoolean())) {
          Jdk.parkForIo(nanos);
        }
      } finally {
        direction.leave();
      }
    }
    if (event == POLLIN) {
      descriptor.drained = false;
    }
    direction.forgetEdge();
    if (error != 0 && (isOpen == null || isOpen.getAsBoolean())) {
      throw new IOException(
          Io.backend().isLinux() ? Libc.describe(-error) : "kevent failed with errno " + -error);
    }
    return true;
  }

  /** The same for a selector's own descriptor, which becomes readable with any of its channels. */
  public static boolean awaitSelector(int fd, long nanos) throws IOException {
    return await(fd, POLLIN, nanos, null);
  }

  /** Has the poller report an event descriptor. Returns what went wrong, or nothing. */
  public static String selfTest() {
    if (!Io.backend().isLinux()) {
      return "";
    }
    try (EventFd event = openEventFd()) {
      event.signal();
      Descriptor descriptor = DESCRIPTORS.open(event.fd());
      int error = descriptor.register(Carrier.current(), Io.scheduler().loop(0));
      while (error == 0 && descriptor.reading.enter(Thread.currentThread())) {
        Jdk.parkForIo(0);
        descriptor.reading.leave();
      }
      DESCRIPTORS.forget(event.fd());
      return error == 0 ? "" : "the poller refused a descriptor: " + Libc.describe(-error);
    }
  }

  private static EventFd openEventFd() {
    try (CarrierBuffers buffers = CarrierBuffers.borrow()) {
      return new EventFd(buffers.syscalls);
    }
  }

  /**
   * A close or a shutdown ends the wait. The JDK goes on to tell its own poller, which may have one
   * too.
   */
  public static void stop(int fd, int event) {
    Descriptor descriptor = DESCRIPTORS.find(fd);
    if (descriptor != null) {
      descriptor.wake(event == POLLIN ? descriptor.reading : descriptor.writing);
    }
  }

  /** The descriptor is about to be closed, or replaced by another file. */
  public static void forget(FileDescriptor fd) {
    DESCRIPTORS.forget(JDK.number(fd));
  }

  /** The same, by number. */
  public static void forgetNumber(int fd) {
    DESCRIPTORS.forget(fd);
  }
}
