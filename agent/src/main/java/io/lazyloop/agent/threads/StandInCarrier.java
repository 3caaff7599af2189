package io.lazyloop.agent.threads;

import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.internal.ThreadGroups;
import io.lazyloop.internal.loop.GreenThread;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedTransferQueue;

/**
 * A platform thread that carries virtual threads for a converted one. A program with a scheduler of
 * its own runs them on its own threads, and nothing tells beforehand which those are. But only a
 * platform thread can mount a virtual one, so a converted thread hands each slice over, and waits.
 */
public final class StandInCarrier extends Thread {
  /**
   * By their lowest bits, the ids of platform threads that have carried for such a scheduler. Each
   * writes its own entry, which a collision takes away only until its next slice.
   */
  private static final long[] OWN_CARRIERS = new long[1024];

  /** Adding to this queue never parks, which would use up the converted thread's permit. */
  private final BlockingQueue<Runnable> slices = new LinkedTransferQueue<>();

  /** Comes after the last slice, and is known by its identity. */
  @SuppressWarnings("UnnecessaryLambda")
  private final Runnable end = () -> {};

  private StandInCarrier() {
    super(ThreadGroups.root(), null, "lazyloop-stand-in", 0, false);
    setDaemon(true);
  }

  /** A virtual thread is about to run. Returns false if the caller can carry it. */
  public static boolean carry(Executor scheduler, Runnable slice) {
    if (scheduler instanceof GreenThread) {
      return false;
    }
    Twin twin = Twin.current();
    if (twin == null) {
      long id = ThreadAccess.id(Thread.currentThread());
      if (OWN_CARRIERS[entryOf(id)] != id) {
        OWN_CARRIERS[entryOf(id)] = id;
      }
      return false;
    }
    StandInCarrier carrier = twin.standIn;
    if (carrier == null) {
      carrier = new StandInCarrier();
      carrier.start();
      twin.standIn = carrier;
    }
    HandedCall<Object> call = new HandedCall<>(twin, Executors.callable(slice));
    carrier.slices.add(call);
    call.await(null);
    call.resultOrThrow(RuntimeException.class);
    return true;
  }

  /** Whether a platform thread has run a virtual thread of another scheduler than the engine. */
  public static boolean isOwnCarrier(Thread platform) {
    long id = ThreadAccess.id(platform);
    return OWN_CARRIERS[entryOf(id)] == id;
  }

  private static int entryOf(long id) {
    return (int) id & (OWN_CARRIERS.length - 1);
  }

  void end() {
    slices.add(end);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void run() {
    Runnable slice = null;
    while (slice != end) {
      try {
        slice = slices.take();
        slice.run();
      } catch (InterruptedException stray) {
        // Only its converted thread's end ends this thread.
      }
    }
  }
}
