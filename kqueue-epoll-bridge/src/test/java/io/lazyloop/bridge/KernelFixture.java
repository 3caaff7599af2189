package io.lazyloop.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A file, a connection and a buffer for raw system calls. */
abstract class KernelFixture {
  static final int EBADF = 9;

  final Syscalls syscalls = new Syscalls();
  final long buffer = Libc.allocate(4096);
  Path path;
  int file;
  SocketChannel peer;
  int socket;
  private SocketChannel own;

  @BeforeEach
  void openFileAndConnection(@TempDir Path folder) throws IOException {
    path = Files.writeString(folder.resolve("file"), "0123456789");
    int readAndWrite = 2;
    long name = put(path + "\0");
    file = (int) syscalls.call(LinuxAbi.SYS_OPENAT, Syscalls.AT_FDCWD, name, readAndWrite, 0, 0, 0);
    try (ServerSocketChannel server = ServerSocketChannel.open()) {
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      peer = SocketChannel.open(server.getLocalAddress());
      own = server.accept();
    }
    socket = PollerContract.fd(own);
  }

  @AfterEach
  void closeFileAndConnection() throws IOException {
    own.close();
    peer.close();
    Syscalls.closeDescriptor(file);
    Libc.free(buffer);
    syscalls.close();
  }

  /** Puts text at the start of the buffer, and returns its address. */
  long put(String text) {
    NativeMemory.put(buffer, text.getBytes(UTF_8));
    return buffer;
  }

  /** The start of the buffer. */
  String text(int length) {
    byte[] bytes = new byte[length];
    NativeMemory.get(buffer, bytes, length);
    return new String(bytes, UTF_8);
  }

  void peerSends(String text) throws IOException {
    peer.write(UTF_8.encode(text));
    awaitReadable();
  }

  void awaitReadable() {
    while (syscalls.wouldBlock(socket, false)) {
      Thread.onSpinWait();
    }
  }

  String peerReceives(int length) throws IOException {
    return new String(peer.socket().getInputStream().readNBytes(length), UTF_8);
  }
}
