package io.lazyloop.frameworks.harness;

import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Independent HTTP clients on loopback. Requests arrive at random whatever the server does, open a
 * connection if none is idle, and reset it when their patience ends. Answers must be short, and
 * have a {@code Content-Length}.
 */
final class OpenClients implements Closeable {
  private static final long PAUSE_NANOS = 50_000;

  /** A time at one rate of arrivals. */
  record Phase(double perSecond, double seconds) {}

  /** One request. Its times count from the start of the run, and its status is 0 if it was lost. */
  static final class Call {
    long dueNanos;
    long latencyNanos;
    int status;
    private String path = "";
    private String answer = "";
    private @Nullable SelectionKey key;
  }

  private final Selector selector = Selector.open();
  private final Deque<SelectionKey> idle = new ArrayDeque<>();
  private final ByteBuffer buffer = ByteBuffer.allocate(4096);
  private final Random random = new Random(1);
  private final InetSocketAddress server;
  private long startNanos;

  OpenClients(int port) throws IOException {
    server = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  List<Call> run(Function<Random, String> path, Duration patience, Phase... phases)
      throws IOException {
    List<Call> calls = schedule(path, phases);
    startNanos = System.nanoTime();
    for (int begun = 0, ended = 0; ended < calls.size(); ) {
      long now = System.nanoTime() - startNanos;
      while (begun < calls.size() && calls.get(begun).dueNanos <= now) {
        begin(calls.get(begun++));
      }
      for (; ended < begun; ended++) {
        SelectionKey key = calls.get(ended).key;
        if (key != null && now - calls.get(ended).dueNanos < patience.toNanos()) {
          break;
        } else if (key != null) {
          drop(key);
        }
      }
      if (selector.selectNow(this::serve) == 0) {
        LockSupport.parkNanos(PAUSE_NANOS); // A selector's own waits are whole milliseconds.
      }
    }
    return calls;
  }

  private List<Call> schedule(Function<Random, String> path, Phase... phases) {
    List<Call> calls = new ArrayList<>();
    double start = 0;
    for (Phase phase : phases) {
      double time = start;
      start += phase.seconds();
      while ((time += random.nextExponential() / phase.perSecond()) < start) {
        Call call = new Call();
        call.dueNanos = (long) (time * 1e9);
        call.path = path.apply(random);
        calls.add(call);
      }
    }
    return calls;
  }

  private void begin(Call call) throws IOException {
    SelectionKey key = idle.pollLast();
    if (key == null) {
      SocketChannel channel = SocketChannel.open();
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
      key = channel.configureBlocking(false).register(selector, OP_CONNECT);
      channel.connect(server);
    }
    key.attach(call);
    call.key = key;
    try {
      sendIfConnected(key, call);
    } catch (IOException reset) {
      drop(key);
    }
  }

  private static void sendIfConnected(SelectionKey key, Call call) throws IOException {
    SocketChannel channel = (SocketChannel) key.channel();
    if (channel.finishConnect()) {
      String request = "GET " + call.path + " HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n";
      channel.write(ByteBuffer.wrap(request.getBytes(ISO_8859_1)));
      key.interestOps(OP_READ);
    }
  }

  private void serve(SelectionKey key) {
    try {
      if (!(key.attachment() instanceof Call call)) {
        drop(key); // The server has closed an idle connection.
      } else if (key.isConnectable()) {
        sendIfConnected(key, call);
      } else {
        receive(key, call);
      }
    } catch (IOException reset) {
      drop(key);
    }
  }

  private void receive(SelectionKey key, Call call) throws IOException {
    int count = ((SocketChannel) key.channel()).read(buffer.clear());
    if (count < 0) {
      throw new EOFException();
    }
    String answer =
        call.answer + new String(buffer.array(), 0, count, ISO_8859_1).toLowerCase(Locale.ROOT);
    int body = answer.indexOf("\r\n\r\n");
    int length = answer.indexOf("content-length: ");
    call.answer = answer;
    if (body < 0 || length < 0) {
      return;
    }
    String digits = answer.substring(answer.indexOf(' ', length) + 1, answer.indexOf('\r', length));
    if (answer.length() - body - "\r\n\r\n".length() >= Integer.parseInt(digits)) {
      call.status =
          Integer.parseInt(answer.substring("http/1.1 ".length(), "http/1.1 200".length()));
      call.latencyNanos = System.nanoTime() - startNanos - call.dueNanos;
      call.answer = "";
      call.key = null;
      key.attach(null);
      if (answer.contains("connection: close")) {
        key.channel().close();
      } else {
        idle.add(key);
      }
    }
  }

  private void drop(SelectionKey key) {
    if (key.attachment() instanceof Call call) {
      call.key = null;
    } else {
      idle.remove(key);
    }
    try {
      key.channel().close();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public void close() throws IOException {
    try (selector) {
      List.copyOf(selector.keys()).forEach(this::drop);
    }
  }
}
