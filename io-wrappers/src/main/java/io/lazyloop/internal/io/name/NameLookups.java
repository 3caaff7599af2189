package io.lazyloop.internal.io.name;

import io.lazyloop.OffloadPool;
import io.lazyloop.internal.io.Offload;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.net.spi.InetAddressResolver;
import java.net.spi.InetAddressResolver.LookupPolicy;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The handlers for the JDK's own resolvers. These can only block, so a worker makes the call. */
public final class NameLookups {
  private NameLookups() {}

  public static @Nullable Stream<InetAddress> byName(
      InetAddressResolver resolver, String host, LookupPolicy policy) throws UnknownHostException {
    return Offload.isPossible() ? offload(() -> resolver.lookupByName(host, policy)) : null;
  }

  public static @Nullable String byAddress(InetAddressResolver resolver, byte[] address)
      throws UnknownHostException {
    return Offload.isPossible() ? offload(() -> resolver.lookupByAddress(address)) : null;
  }

  private static <T> @Nullable T offload(OffloadPool.Job<T, UnknownHostException> lookUp)
      throws UnknownHostException {
    return Offload.repeat(Offload.Pool.NAMES, UnknownHostException.class, lookUp);
  }
}
