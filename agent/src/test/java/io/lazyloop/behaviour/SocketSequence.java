package io.lazyloop.behaviour;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;

/**
 * Seeded operations on the two ends of a connection. Only steps whose outcome does not depend on
 * timing are taken: the sequence counts what is on its way, and waits for it first.
 */
@SuppressWarnings("ThreadPriorityCheck") // Yields are part of what is tested.
final class SocketSequence {
  private static final int STEPS = 120;

  /** Fits the kernel's buffers, so that no write waits for a read that is yet to be drawn. */
  private static final int MOST_UNREAD = 20_000;

  private final SplittableRandom random;
  private final Transcript transcript;

  // Written by the sequence's thread only. Index 0 is the near end, 1 the far.
  private Transport transport;
  private List<End> ends = List.of();
  private final int[] unread = new int[2];
  private final boolean[] endIsComing = new boolean[2];

  private SocketSequence(long seed) {
    random = new SplittableRandom(seed);
    transcript = new Transcript("socket seed " + seed);
  }

  static String run(long seed) throws Exception {
    SocketSequence sequence = new SocketSequence(seed);
    sequence.reconnect();
    for (int step = 0; step < STEPS; step++) {
      sequence.step();
    }
    sequence.closeBoth();
    return sequence.transcript.toString();
  }

  private void reconnect() throws IOException {
    closeBoth();
    transport = Transport.pick(random.nextInt());
    Link link = transport.connect();
    ends = List.of(link.near(), link.far());
    Arrays.fill(unread, 0);
    Arrays.fill(endIsComing, false);
    transcript.step("connect", () -> transport);
  }

  private void closeBoth() throws IOException {
    for (End end : ends) {
      end.close();
    }
  }

  private void step() throws Exception {
    int side = random.nextInt(2);
    int length = 1 + Transcript.randomLength(random, MOST_UNREAD / 2);
    switch (random.nextInt(20)) {
      case 0, 1, 2, 3, 4, 5 -> write(side, length);
      case 6, 7, 8, 9, 10, 11, 12, 13 -> read(side, length);
      case 14, 15 -> timeOut(side);
      case 16 -> {
        transcript.voidStep("shutdownOutput " + side, ends.get(side)::shutdownOutput);
        endIsComing[1 - side] = true;
      }
      case 17 -> transcript.step("open " + side, ends.get(side)::isOpen);
      default -> breakOff(side);
    }
  }

  private void write(int side, int length) {
    byte[] bytes = Payload.of(random.nextLong(), length);
    if (unread[1 - side] + length <= MOST_UNREAD) {
      transcript.voidStep(
          "write " + side,
          () -> {
            ends.get(side).write(bytes);
            unread[1 - side] += length;
          });
    }
  }

  private void read(int side, int length) throws Exception {
    End end = ends.get(side);
    Callable<String> read = () -> Transcript.digest(end.readFully(Math.min(length, unread[side])));
    if (unread[side] > 0) {
      boolean onPlatformThread = random.nextInt(8) == 0;
      transcript.step("read " + side, onPlatformThread ? () -> Task.platform(read).get() : read);
      unread[side] -= Math.min(length, unread[side]);
    } else if (endIsComing[side]) {
      transcript.step("read the end " + side, end::readLoneByte);
    } else {
      Task<Integer> reader = Task.green(end::readLoneByte);
      Thread.yield();
      ends.get(1 - side).writeByte(length);
      transcript.step("waiting read " + side, reader::get);
    }
  }

  private void timeOut(int side) throws IOException {
    End end = ends.get(side);
    if (unread[side] == 0
        && !endIsComing[side]
        && (transport.isPlainSocket() || transport.isAdaptor())) {
      int usual = end.socket().getSoTimeout();
      end.socket().setSoTimeout(1);
      transcript.step("timed read " + side, end::readLoneByte);
      end.socket().setSoTimeout(usual);
    }
  }

  /** Ends the connection in one of several ways, notes what each end then does, and starts anew. */
  private void breakOff(int side) throws Exception {
    End end = ends.get(side);
    End peer = ends.get(1 - side);
    int how = random.nextInt(4);
    if (how == 0 && transport != Transport.UNIX_CHANNEL) {
      transcript.voidStep("reset " + side, end::reset);
    } else if (how == 1) {
      Thread.currentThread().interrupt();
      if (unread[side] == 0 && !endIsComing[side] && transport.heedsInterrupts()) {
        transcript.step("interrupted read " + side, end::readLoneByte);
      }
      transcript.voidStep("close " + side, end::close);
    } else {
      transcript.voidStep("close " + side, end::close);
    }
    transcript.step("read after close", end::readLoneByte);
    transcript.voidStep("write after close", () -> end.writeByte(1));
    // Whether unread data or a reset is seen first is a race, unless nothing is on its way.
    if (unread[side] == 0 && !endIsComing[1 - side]) {
      transcript.step("the peer reads", () -> Transcript.digest(peer.readFully(unread[1 - side])));
      transcript.step("the peer reads on", peer::readLoneByte);
    }
    reconnect();
  }
}
