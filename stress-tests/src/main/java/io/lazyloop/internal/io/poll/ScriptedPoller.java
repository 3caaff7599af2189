package io.lazyloop.internal.io.poll;

import io.lazyloop.bridge.Poller;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** Stands in for the kernel: counts registrations, and reports the one event that it is given. */
final class ScriptedPoller implements Poller {
  /** More than jcstress has states alive at a time. */
  private static final int NUMBERS = 1 << 16;

  private final AtomicInteger lastNumber = new AtomicInteger();
  private final AtomicIntegerArray registrations = new AtomicIntegerArray(NUMBERS);

  // The polling thread's.
  private int fd;
  private int generation;

  /** A descriptor number that no green thread has used since it was last closed. */
  int freshNumber() {
    int number = lastNumber.incrementAndGet() & (NUMBERS - 1);
    Waits.forgetNumber(number);
    registrations.set(number, 0);
    return number;
  }

  int registrations(int number) {
    return registrations.get(number);
  }

  void makeReadable(Descriptor descriptor) {
    fd = descriptor.fd;
    generation = descriptor.generation;
  }

  @Override
  public int add(int number, int tag) {
    registrations.incrementAndGet(number);
    return 0;
  }

  @Override
  public void remove(int number) {
    registrations.decrementAndGet(number);
  }

  @Override
  public int poll(long timeoutNanos) {
    return 1;
  }

  @Override
  public int fd(int event) {
    return fd;
  }

  @Override
  public int generation(int event) {
    return generation;
  }

  @Override
  public int readiness(int event) {
    return READABLE;
  }

  @Override
  public void wake() {}

  @Override
  public void close() {}
}
