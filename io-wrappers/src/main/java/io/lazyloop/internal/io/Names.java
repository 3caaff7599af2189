package io.lazyloop.internal.io;

import io.lazyloop.OffloadPool;
import io.lazyloop.internal.loop.Carrier;
import io.lazyloop.internal.loop.Completion;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.net.spi.InetAddressResolver;
import java.net.spi.InetAddressResolver.LookupPolicy;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Look-ups by the JDK's own resolvers, which can only block: a worker makes the same call instead.
 */
public final class Names {
  private Names() {}

  public static @Nullable Stream<InetAddress> byName(
      InetAddressResolver resolver, String host, LookupPolicy policy) throws UnknownHostException {
    return canWait() ? offload(() -> resolver.lookupByName(host, policy)) : null;
  }

  public static @Nullable String byAddress(InetAddressResolver resolver, byte[] address)
      throws UnknownHostException {
    return canWait() ? offload(() -> resolver.lookupByAddress(address)) : null;
  }

  private static boolean canWait() {
    return Carrier.ofGreenThread() != null && !Completion.isPinned();
  }

  private static <T> @Nullable T offload(OffloadPool.Job<T, UnknownHostException> lookUp)
      throws UnknownHostException {
    Completion.reserveStack();
    Future<T> ended = Offload.call(Offload.Pool.NAMES, lookUp);
    if (ended != null
        && ended.state() == Future.State.FAILED
        && ended.exceptionNow() instanceof UnknownHostException unknown) {
      unknown.fillInStackTrace(); // the caller's frames say more than the worker's
      throw unknown;
    }
    // After any other failure the JDK makes the call again, and throws in its own way.
    return ended != null && ended.state() == Future.State.SUCCESS ? ended.resultNow() : null;
  }
}
