package io.lazyloop.faults;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** One thing that a storm's worker does. It throws if the outcome is not the one intended. */
enum Episode {
  HALF_CLOSE {
    @Override
    void play(Storm storm, SplittableRandom random) throws Exception {
      try (Wire wire = connectAndTalk(storm, random)) {
        Request last = Request.random(random);
        wire.write(last.headerAndPayload());
        wire.socket().shutdownOutput();
        wire.expect(last.reply());
        if (wire.read(new byte[8], 0, 8) != -1) {
          throw new AssertionError("bytes came after the last reply");
        }
      }
    }
  },

  RESET {
    @Override
    void play(Storm storm, SplittableRandom random) throws Exception {
      try (Wire wire = connectAndTalk(storm, random)) {
        byte[] last = Request.random(random).headerAndPayload();
        wire.write(
            Arrays.copyOf(last, random.nextBoolean() ? last.length : random.nextInt(last.length)));
        wire.socket().setSoLinger(true, 0);
      }
    }
  },

  CLOSE {
    @Override
    void play(Storm storm, SplittableRandom random) throws Exception {
      try (Wire wire = connectAndTalk(storm, random)) {
        talkUntilBrokenOff(storm, wire, random, wire::close);
      }
    }
  },

  INTERRUPT {
    @Override
    void play(Storm storm, SplittableRandom random) throws Exception {
      // On a platform thread, converted or not, an interrupt ends only a channel's calls.
      boolean plain = Thread.currentThread().isVirtual() && random.nextBoolean();
      try (Wire wire = connectAndTalk(storm, random, plain)) {
        talkUntilBrokenOff(storm, wire, random, Thread.currentThread()::interrupt);
      }
    }
  },

  FILE {
    @Override
    void play(Storm storm, SplittableRandom random) throws Exception {
      Path path = storm.folder().resolve("file-" + Thread.currentThread().threadId());
      byte[] content = Wire.payload(random.nextLong(), random.nextInt(200_000));
      try (FileChannel channel =
          random.nextInt(4) == 0
              ? FileChannel.open(path, CREATE, WRITE, DSYNC)
              : FileChannel.open(path, CREATE, WRITE)) {
        ByteBuffer buffer = ByteBuffer.wrap(content);
        try {
          while (buffer.hasRemaining()) {
            channel.write(buffer);
          }
          if (random.nextInt(4) == 0) {
            channel.force(false);
          }
        } finally {
          // Also on a full disk, the file holds just what the writes said that they took.
          if (!Arrays.equals(Files.readAllBytes(path), Arrays.copyOf(content, buffer.position()))) {
            Verdict.fail("in a file", new AssertionError("it differs from what was written"));
          }
          storm.checkedBytes().add(buffer.position());
        }
      } finally {
        storm.deleteWhenAllowed(path);
      }
    }
  },

  /** Reads that must go to the device, which is what asynchronous file I/O is for. */
  DIRECT_READ {
    @Override
    void play(Storm storm, SplittableRandom random) throws Exception {
      storm.directFile().readAndCheck(random);
      storm.checkedBytes().add(DirectFile.BLOCK);
    }
  },

  /** Keeps a carrier for longer than a loop puts up with. */
  HOG {
    @Override
    void play(Storm storm, SplittableRandom random) throws InterruptedException {
      long nanos = random.nextInt(8) == 0 ? 15_000_000 : 300_000;
      for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) {
        Thread.onSpinWait();
      }
      Thread.sleep(random.nextInt(20));
    }
  },

  /** Timeouts that race with hand-overs, under a monitor that two threads want. */
  HAND_OVER {
    @Override
    void play(Storm storm, SplittableRandom random) throws Exception {
      SynchronousQueue<Integer> queue = new SynchronousQueue<>();
      Object monitor = new Object();
      Thread giver =
          storm.start(
              () -> {
                for (int item = 0; item < 20; item++) {
                  synchronized (monitor) {
                    LockSupport.parkNanos(item * 10_000L);
                  }
                  queue.put(item);
                }
              });
      for (int expected = 0; expected < 20; ) {
        Integer item;
        synchronized (monitor) {
          item = queue.poll(random.nextInt(200), MICROSECONDS);
        }
        if (item != null && item != expected++) {
          throw new AssertionError("item " + item + " came out of turn");
        }
        LockSupport.parkNanos(1000);
      }
      giver.join();
    }
  };

  /** Bounds the rate of connections, which would otherwise use up the machine's ports. */
  private static final int LONGEST_TALK_MILLIS = 120;

  abstract void play(Storm storm, SplittableRandom random) throws Exception;

  private static Wire connectAndTalk(Storm storm, SplittableRandom random) throws IOException {
    return connectAndTalk(storm, random, random.nextBoolean());
  }

  private static Wire connectAndTalk(Storm storm, SplittableRandom random, boolean plain)
      throws IOException {
    Socket socket = plain ? new Socket() : SocketChannel.open().socket();
    try {
      socket.connect(storm.server().address(random), random.nextBoolean() ? 0 : Integer.MAX_VALUE);
      Wire wire = new Wire(socket, storm.checkedBytes());
      if (random.nextInt(3) == 0) {
        wire.beImpatient();
      }
      long nanos = MILLISECONDS.toNanos(random.nextInt(LONGEST_TALK_MILLIS));
      for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) {
        exchange(wire, random);
        // Without gaps the JDK's own scheduler, the control, would never get to its timers.
        if (random.nextInt(8) == 0) {
          LockSupport.parkNanos(1_000_000);
        }
      }
      return wire;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  private static void exchange(Wire wire, SplittableRandom random) throws IOException {
    Request request = Request.random(random);
    wire.write(request.headerAndPayload());
    wire.expect(request.reply());
  }

  /** Another thread strikes at a random moment. No call may fail before, and one must after. */
  private static void talkUntilBrokenOff(
      Storm storm, Wire wire, SplittableRandom random, Action strike) throws Exception {
    wire.socket().setSoLinger(random.nextInt(4) != 0, 0);
    AtomicBoolean struck = new AtomicBoolean();
    Semaphore over = new Semaphore(0);
    int delayNanos = random.nextInt(2_000_000);
    storm.start(
        () -> {
          LockSupport.parkNanos(delayNanos);
          struck.set(true);
          strike.run();
          over.release();
        });
    try {
      for (int left = random.nextInt(20); left > 0; left--) {
        exchange(wire, random);
      }
      throw new AssertionError(
          "a read with nothing to come returned " + wire.read(new byte[8], 0, 8));
    } catch (IOException e) {
      if (!struck.get()) {
        throw e;
      }
    } finally {
      over.acquireUninterruptibly();
      Thread.interrupted();
    }
  }
}
