package io.lazyloop.internal.machine;

import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.CarrierThread;
import org.jspecify.annotations.Nullable;

/** The real thread of a carrier, with what a {@link CarrierProbe} needs to know of it. */
public final class ProbedThread extends CarrierThread {
  /** The kernel's number for it, or 0 where none is needed. Written once, by this thread. */
  volatile int nativeId;

  /** Reads this thread's own CPU clock. Only this thread uses it. */
  @Nullable CarrierProbe probe;

  private final JvmMachine machine;
  private final Runnable body;

  ProbedThread(JvmMachine machine, Carrier carrier, Runnable body) {
    super(machine.threadGroup(), carrier);
    this.machine = machine;
    this.body = body;
    setDaemon(true);
    setContextClassLoader(ClassLoader.getSystemClassLoader());
  }

  @Override
  public void run() {
    if (!machine.startGate.pass()) {
      return;
    }
    try {
      probe = machine.newProbe();
      nativeId = machine.asksKernel ? Syscalls.threadId() : 0;
    } catch (OutOfMemoryError ignored) {
      // The watchdog will be slower to judge this carrier, whose loop may already be waiting.
    }
    body.run();
    Carrier.Attachment attachment = carrier.attachment();
    if (attachment != null) {
      attachment.release();
    }
    if (probe != null) {
      probe.close();
    }
  }
}
