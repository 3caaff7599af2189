package io.lazyloop.internal.loop;

import io.lazyloop.internal.sync.Task;
import org.jspecify.annotations.Nullable;

/** What the loops and carriers need from those who deal with long slices. */
public interface Relief {
  /** Gives the carrier a compute slot, unless there is none or other long runners wait for one. */
  boolean tryAdmit(Carrier carrier);

  /** Queues a long runner for a compute slot. Returns false if there is no memory to do so. */
  boolean defer(Task task, boolean wokenByThread, long now);

  /** Whether a long runner waits although a slot is free. */
  boolean hasAdmissible();

  /** The next long runner, for which the carrier then has a slot; or null. */
  @Nullable Task takeLongRunner(Carrier carrier);

  /** Whether any carrier has a compute slot. */
  boolean anyComputes();

  /** Whether a slice whose socket is always ready should end now. */
  boolean shouldYield(Carrier carrier, long sliceNanos);

  /** A slice has ended whose carrier's slot is in use. */
  void longSliceEnded(Carrier carrier, long nanos, long now);

  /** Has the watchdog look now. */
  void alert();

  /** The waker's side of the watchdog's sleep handshake. */
  void loopWoke();

  /** Counts a failure of the scheduler's own code, and has it reported. It takes no lock. */
  void failed(Throwable failure);
}
