package io.lazyloop.frameworks.services;

import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/**
 * The upstream of the measured HTTP clients. It shares their cores, so it does the least it can:
 * one thread answers each request, which must have no body, with the same bytes.
 */
public final class FixedAnswerService {
  private static final int BACKLOG = 1024;
  private static final int END_OF_HEAD = 0x0d0a0d0a;
  private static final byte[] ANSWER =
      "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 12\r\n\r\nHello, world"
          .getBytes(ISO_8859_1);

  private final ByteBuffer request = ByteBuffer.allocateDirect(8192);
  private final ByteBuffer answer = ByteBuffer.allocateDirect(ANSWER.length).put(ANSWER);

  private FixedAnswerService() {}

  public static void main(String[] args) throws IOException {
    var service = new FixedAnswerService();
    try (var selector = Selector.open();
        var listener = ServerSocketChannel.open()) {
      listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), BACKLOG);
      listener.configureBlocking(false).register(selector, OP_ACCEPT);
      Routes.announce(listener.socket().getLocalPort());
      while (true) {
        selector.select();
        for (SelectionKey key : selector.selectedKeys()) {
          if (key.isAcceptable()) {
            listener.accept().configureBlocking(false).register(selector, OP_READ, 0);
          } else if (!service.serve(key)) {
            key.channel().close();
          }
        }
        selector.selectedKeys().clear();
      }
    }
  }

  /** Returns whether the connection stays open. The key holds the last four bytes that came. */
  private boolean serve(SelectionKey key) {
    SocketChannel client = (SocketChannel) key.channel();
    try {
      int count = client.read(request.clear());
      int lastBytes = (Integer) key.attachment();
      for (int at = 0; at < count; at++) {
        lastBytes = lastBytes << 8 | (request.get(at) & 0xff);
        // A client that awaits each answer leaves room for the next in the socket's buffer.
        if (lastBytes == END_OF_HEAD && client.write(answer.rewind()) < ANSWER.length) {
          return false;
        }
      }
      key.attach(lastBytes);
      return count >= 0;
    } catch (IOException _) {
      return false;
    }
  }
}
