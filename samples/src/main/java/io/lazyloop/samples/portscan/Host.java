package io.lazyloop.samples.portscan;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One address under scan. Its name is looked up once, and only if a port is open. */
final class Host {
  private final InetAddress address;

  /** Written under this object's monitor. */
  private @Nullable String name;

  Host(InetAddress address) {
    this.address = address;
  }

  /** Throws if this machine has run out of descriptors or ports, which says nothing of the host. */
  boolean accepts(int port, Duration timeout) throws IOException {
    try (Socket socket = SocketChannel.open().socket()) {
      try {
        socket.connect(new InetSocketAddress(address, port), (int) timeout.toMillis());
      } catch (BindException noLocalPort) {
        throw noLocalPort;
      } catch (IOException refusedSilentOrUnreachable) {
        return false;
      }
      // A socket that is given the very port it aims at connects to itself.
      return !socket.getLocalSocketAddress().equals(socket.getRemoteSocketAddress());
    }
  }

  /** {@code IP HOSTNAME}, with the address twice if it has no name. */
  synchronized String describe() {
    if (name == null) {
      // Whoever runs the name server chooses the name. It must stay one field of one line.
      name = address.getCanonicalHostName().replaceAll("[^!-~]", "?");
    }
    return address.getHostAddress() + " " + name;
  }
}
