package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.testkit.ChildProcess;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TLS sockets, which read in two steps and hold locks around their I/O. */
@Behaviour
class TlsIT {
  private static final String PASSWORD = "only-for-this-test";

  /** Set before the tests run. */
  private static SSLContext context;

  @BeforeAll
  static void makeCertificate(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("keys.p12");
    ChildProcess.tool(
            "keytool",
            "-J-XX:TieredStopAtLevel=1",
            "-genkeypair",
            "-keyalg",
            "EC",
            "-groupname",
            "secp256r1",
            "-dname",
            "CN=localhost",
            "-keystore",
            file.toString(),
            "-storepass",
            PASSWORD)
        .run()
        .succeeded();
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, PASSWORD.toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
  }

  private static Link connect(Transport transport) throws Exception {
    Link plain = transport.connect();
    SSLSocket client = secure(plain.near(), true);
    SSLSocket server = secure(plain.far(), false);
    Task<Void> handshake = Task.go(server::startHandshake);
    client.startHandshake();
    handshake.get();
    return new Link(End.Streams.of(client, 0), End.Streams.of(server, 0));
  }

  private static SSLSocket secure(End end, boolean client) throws IOException {
    SSLSocket socket =
        (SSLSocket)
            context
                .getSocketFactory()
                .createSocket(end.socket(), "127.0.0.1", end.socket().getPort(), true);
    socket.setUseClientMode(client);
    return socket;
  }

  @Transport.EachWithTimeouts
  @AlsoInCrowd
  void bytesFlowBothWaysUntilTheCloseNotice(Transport transport) throws Exception {
    try (Link link = connect(transport)) {
      byte[] message = Payload.of(1, 300_000);
      Task<Void> echo =
          Task.go(
              () -> {
                link.far()
                    .socket()
                    .getInputStream()
                    .transferTo(link.far().socket().getOutputStream());
                link.far().shutdownOutput();
              });
      Task<byte[]> reader = Task.green(() -> link.near().readToEnd(5000));
      link.near().write(message);
      link.near().shutdownOutput();
      Payload.check(reader.get(), message);
      echo.get();
    }
  }

  @Transport.EachWithTimeouts
  void aSessionOutlivesATimeout(Transport transport) throws Exception {
    try (Link link = connect(transport)) {
      link.near().socket().setSoTimeout(10);
      assertThatThrownBy(link.near()::readLoneByte)
          .isExactlyInstanceOf(SocketTimeoutException.class);
      link.near().socket().setSoTimeout(0);
      link.afterShortRead();
    }
  }

  @Test
  void closeAndInterruptEndARead() throws Exception {
    try (Link closed = connect(Transport.SOCKET).afterShortRead();
        Link interrupted = connect(Transport.SOCKET).afterShortRead()) {
      Task<Integer> reader = Task.green(closed.near()::readLoneByte).blocked();
      closed.near().close();
      // A TLS close shuts the input down first, so the reader may see either.
      try {
        assertThat(reader.get()).isEqualTo(-1);
      } catch (SocketException e) {
        assertThat(e).hasMessageContaining("closed");
      }
      assertThat(closed.far().readLoneByte()).isEqualTo(-1);
      if (Transport.SOCKET.heedsInterrupts()) {
        Transport.SOCKET.checkInterrupted(
            InterruptIT.interruptDuring(interrupted.near()::readLoneByte));
      }
    }
  }
}
