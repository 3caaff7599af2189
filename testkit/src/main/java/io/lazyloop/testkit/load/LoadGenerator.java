package io.lazyloop.testkit.load;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Loads an echo server on this machine from the calling thread, and checks every byte of every
 * reply. A wrong byte, a closed connection or a reply that never comes is an {@link IOException}.
 *
 * <p>A request is a zero byte, the mark of a slow request, padding, a serial number at offset 8,
 * and fixed random bytes.
 */
public final class LoadGenerator implements Closeable {
  static final int MARK_OFFSET = 1;
  private static final int SERIAL_OFFSET = 8;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** Below the smallest usual listen backlog, which is 128. */
  private static final int CONNECT_BATCH = 100;

  /** A place for one request in flight. */
  private static final class Slot {
    @Nullable SelectionKey key;
    boolean inFlight;
    boolean slow;
    boolean refused;
    long serial;
    long dueNanos;
    int written;
    int read;
  }

  private final InetSocketAddress server;
  private final Load load;
  private final Selector selector = Selector.open();
  private final ArrayDeque<Slot> free = new ArrayDeque<>();
  private final ByteBuffer request;
  private final ByteBuffer reply;
  private Tally tally = new Tally(Duration.ZERO);
  private long startNanos = System.nanoTime();
  private long lastSerial;
  private int inFlight;
  private int quickInFlight;

  private LoadGenerator(int port, Load load) throws IOException {
    this.server = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    this.load = load;
    byte[] pattern = new byte[load.bytes()];
    new Random(1).nextBytes(pattern);
    pattern[0] = 0;
    request = ByteBuffer.allocateDirect(load.bytes()).put(pattern);
    // One byte more, so that a reply which is too long shows.
    reply = ByteBuffer.allocateDirect(load.bytes() + 1);
  }

  /** Returns once the server has answered a first request on each of the load's connections. */
  public static LoadGenerator connect(int port, Load load) throws IOException {
    var generator = new LoadGenerator(port, load);
    try {
      for (int opened = 1; opened <= load.connections(); opened++) {
        generator.send(new Slot(), false, generator.now());
        if (opened % CONNECT_BATCH == 0 || opened == load.connections()) {
          generator.awaitReplies();
        }
      }
      return generator;
    } catch (IOException e) {
      generator.close();
      throw e;
    }
  }

  /** Sends for the given time, and then waits for the replies that are still owed. */
  public Tally run(Duration length) throws IOException {
    tally = new Tally(length);
    startNanos = System.nanoTime();
    if (load.isPaced()) {
      runOpenLoop(length.toNanos());
    } else {
      runClosedLoop(length.toNanos());
    }
    return tally;
  }

  private void runClosedLoop(long endNanos) throws IOException {
    while (now() < endNanos) {
      while (!free.isEmpty()) {
        send(free.remove(), false, now());
      }
      serve(selector.select(1));
    }
    awaitReplies();
  }

  private void runOpenLoop(long endNanos) throws IOException {
    var schedule = new Schedule(load);
    while (schedule.dueNanos() < endNanos) {
      long now = now();
      long lastDueNanos = Math.min(now, endNanos - 1);
      for (; schedule.dueNanos() <= lastDueNanos && !free.isEmpty(); schedule.advance()) {
        send(free.remove(), schedule.isSlow(), schedule.dueNanos());
      }
      if (now >= endNanos) {
        break;
      }
      serveUntil(schedule.dueNanos());
    }
    awaitReplies();
    for (long now = now(); schedule.dueNanos() < endNanos; schedule.advance()) {
      tally.onUnsent(schedule.isSlow(), schedule.dueNanos(), now);
    }
  }

  /**
   * Returns on a reply, or at about the given time: a selector waits whole milliseconds. Spinning
   * is more punctual, but competes with a server that shares the CPU. Only random arrivals spin,
   * since waiting for replies would bunch them to the server's own rhythm. A mixed load does not:
   * its server needs the CPUs, and its tails are milliseconds long.
   */
  @SuppressWarnings("ThreadPriorityCheck") // The yield gives way to a server on the same CPU.
  private void serveUntil(long dueNanos) throws IOException {
    long waitNanos = dueNanos - now();
    if (load.random() && !load.isMixed()) {
      serve(selector.selectNow());
      if (dueNanos > now() || free.isEmpty()) {
        Thread.yield();
      }
    } else if (inFlight == 0) {
      LockSupport.parkNanos(waitNanos);
    } else if (quickInFlight == 0 && !free.isEmpty()) {
      // To see a slow reply one gap late matters less than to send a quick request late.
      LockSupport.parkNanos(waitNanos);
      serve(selector.selectNow());
    } else if (waitNanos <= 0 && !free.isEmpty()) {
      serve(selector.selectNow());
    } else {
      serve(selector.select(Math.max(1, waitNanos / 1_000_000)));
    }
  }

  private void awaitReplies() throws IOException {
    long giveUpNanos = now() + PATIENCE.toNanos();
    while (inFlight > 0) {
      if (now() > giveUpNanos) {
        throw new IOException(
            "%d requests had no reply after %d s".formatted(inFlight, PATIENCE.toSeconds()));
      }
      serve(selector.select(100));
    }
  }

  private void serve(int readyCount) throws IOException {
    if (readyCount == 0) {
      return;
    }
    for (SelectionKey key : selector.selectedKeys()) {
      Slot slot = (Slot) key.attachment();
      if (key.isWritable()) {
        write(slot, key);
      }
      if (key.isReadable()) {
        read(slot, key);
      }
    }
    selector.selectedKeys().clear();
  }

  private void send(Slot slot, boolean slow, long dueNanos) throws IOException {
    if (slot.key == null) {
      slot.key = open(slot);
    }
    slot.inFlight = true;
    slot.slow = slow;
    slot.serial = ++lastSerial;
    slot.dueNanos = dueNanos;
    slot.written = 0;
    slot.read = 0;
    inFlight++;
    quickInFlight += slow ? 0 : 1;
    write(slot, slot.key);
  }

  private SelectionKey open(Slot slot) throws IOException {
    SocketChannel channel = SocketChannel.open(server);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    if (!load.reconnect()) {
      // A reset leaves no port in TIME_WAIT, which runs of 10,000 connections would use up.
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    }
    return channel.configureBlocking(false).register(selector, OP_READ, slot);
  }

  private void write(Slot slot, SelectionKey key) throws IOException {
    slot.written += ((SocketChannel) key.channel()).write(requestOf(slot).position(slot.written));
    key.interestOps(slot.written < load.bytes() ? OP_READ | OP_WRITE : OP_READ);
  }

  private void read(Slot slot, SelectionKey key) throws IOException {
    int count = ((SocketChannel) key.channel()).read(reply.clear());
    if (count < 0) {
      throw new EOFException("the server closed the connection of request " + slot.serial);
    } else if (count == 0) {
      return;
    }
    check(slot, count);
    slot.read += count;
    if (slot.read < load.bytes()) {
      return;
    }
    if (slot.refused) {
      tally.onRefused();
    } else {
      tally.onServed(slot.slow, slot.dueNanos, now());
    }
    if (load.reconnect()) {
      key.channel().close();
      slot.key = null;
    }
    slot.inFlight = false;
    inFlight--;
    quickInFlight -= slot.slow ? 0 : 1;
    free.add(slot);
  }

  private void check(Slot slot, int count) throws IOException {
    if (!slot.inFlight || slot.read + count > slot.written) {
      throw new IOException("the reply to request " + slot.serial + " is too long");
    }
    if (slot.read == 0) {
      slot.refused = reply.get(0) == Load.REFUSED;
      if (slot.refused) {
        reply.put(0, (byte) 0);
      }
    }
    int wrong = reply.flip().mismatch(requestOf(slot).position(slot.read).limit(slot.read + count));
    if (wrong >= 0) {
      throw new IOException(
          "the reply to request %d is wrong at byte %d".formatted(slot.serial, slot.read + wrong));
    }
  }

  private ByteBuffer requestOf(Slot slot) {
    return request
        .clear()
        .put(MARK_OFFSET, slot.slow ? Load.SLOW : 0)
        .putLong(SERIAL_OFFSET, slot.serial);
  }

  private long now() {
    return System.nanoTime() - startNanos;
  }

  @Override
  public void close() throws IOException {
    try (selector) {
      for (SelectionKey key : selector.keys()) {
        key.channel().close();
      }
    }
  }
}
