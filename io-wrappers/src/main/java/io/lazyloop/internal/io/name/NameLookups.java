package io.lazyloop.internal.io.name;

import io.lazyloop.internal.io.NativeCode;
import io.lazyloop.internal.loop.Carrier;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.net.spi.InetAddressResolver;
import java.net.spi.InetAddressResolver.LookupPolicy;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The handlers for the JDK's own resolvers, which can only block: see {@link Lookup}. */
public final class NameLookups {
  private NameLookups() {}

  public static @Nullable Stream<InetAddress> byName(
      InetAddressResolver resolver, String host, LookupPolicy policy) throws UnknownHostException {
    if (isLeftToJdk()) {
      return null;
    }
    return new Lookup<Stream<InetAddress>>() {
      @Override
      Stream<InetAddress> askResolver() throws UnknownHostException {
        return resolver.lookupByName(host, policy);
      }
    }.perform();
  }

  public static @Nullable String byAddress(InetAddressResolver resolver, byte[] address)
      throws UnknownHostException {
    if (isLeftToJdk()) {
      return null;
    }
    return new Lookup<String>() {
      @Override
      String askResolver() throws UnknownHostException {
        return resolver.lookupByAddress(address);
      }
    }.perform();
  }

  /** A {@link Lookup} calls the hooked method again, on a worker or on the same thread. */
  private static boolean isLeftToJdk() {
    return Carrier.ofGreenThread() == null || NativeCode.isInUse() || Lookup.isInPlace();
  }
}
