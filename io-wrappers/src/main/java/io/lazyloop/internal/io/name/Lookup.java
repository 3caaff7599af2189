package io.lazyloop.internal.io.name;

import static io.lazyloop.internal.io.JdkIo.JDK;
import static java.util.Objects.requireNonNull;

import io.lazyloop.OffloadPool;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.io.OffloadedCall;
import io.lazyloop.internal.loop.Carrier;
import java.net.UnknownHostException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One look-up by a green thread. It is made in place, as on stock, unless so many are blocked that
 * a stalled resolver could take every carrier. A worker then makes it. The thread still keeps its
 * carrier until the look-up has proved slow, so that no more of a batch's tasks start than on
 * stock.
 */
abstract class Lookup<T> extends OffloadedCall {
  /** Look-ups in place may take one carrier in so many, as nothing can get those back. */
  private static final int CARRIERS_PER_LOOKUP = 4;

  /** A guess: more than a working resolver needs, and far less than its timeout of seconds. */
  private static final long SLOW_NANOS = 100_000_000;

  /** Written by each thread as it begins and ends a look-up in place. */
  private static final AtomicInteger COUNT_IN_PLACE = new AtomicInteger();

  private static final ThreadLocal<@Nullable Lookup<?>> IN_PLACE = new ThreadLocal<>();

  private static final class Workers {
    /** As many as stock has carriers, so that slow look-ups hold up no others. */
    static final OffloadPool POOL = OffloadPool.io("lazyloop-names").workers(256).build();
  }

  // The worker writes at most one of these, before the call is done.
  private @Nullable T answer;
  private @Nullable UnknownHostException failure;

  abstract T askResolver() throws UnknownHostException;

  /** Whether the calling thread is inside a look-up that it makes in place. */
  static boolean isInPlace() {
    return IN_PLACE.get() != null;
  }

  final T perform() throws UnknownHostException {
    if (COUNT_IN_PLACE.get() >= Io.scheduler().settings().maxCarriers() / CARRIERS_PER_LOOKUP) {
      handOff();
    }
    if (failure != null) {
      // The caller's frames say more than the worker's.
      throw (UnknownHostException) failure.fillInStackTrace();
    }
    return answer != null ? answer : askInPlace();
  }

  private void handOff() {
    reserveStack();
    prepare(requireNonNull(Carrier.current()));
    boolean taken;
    JDK.pin(); // A wait for the pool's monitor would unmount, and let the next task start.
    try {
      taken = offerTo(() -> Workers.POOL);
    } finally {
      JDK.unpin();
    }
    if (taken && !awaitMounted(SLOW_NANOS)) {
      awaitWorker();
    }
  }

  private T askInPlace() throws UnknownHostException {
    IN_PLACE.set(this);
    COUNT_IN_PLACE.incrementAndGet();
    try {
      return askResolver();
    } finally {
      COUNT_IN_PLACE.decrementAndGet();
      IN_PLACE.remove();
    }
  }

  @Override
  protected final void call() {
    try {
      answer = askResolver();
    } catch (UnknownHostException unknown) {
      failure = unknown;
    }
  }
}
