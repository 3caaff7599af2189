package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Every byte arrives once and in order, whoever reads and writes and in whatever pieces. */
@Behaviour
@AlsoInCrowd
class TransferIT {
  @Transport.Each
  void requestsAndRepliesAlternate(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      Task<Void> echo =
          Task.go(
              () -> {
                byte[] bytes = new byte[4096];
                for (int count; (count = link.far().read(bytes, 0, bytes.length)) > 0; ) {
                  link.far().write(Arrays.copyOf(bytes, count));
                }
              });
      // Powers of two and their neighbours meet the edges of any buffer on the way.
      for (int power = 2; power <= 32 * 1024; power *= 4) {
        for (int length = power * 2 - 1; length <= power * 2 + 1 && length < 20_000; length++) {
          byte[] message = Payload.of(length, length);
          link.near().write(message);
          Payload.check(link.near().readFully(length), message);
        }
      }
      link.near().shutdownOutput();
      echo.get();
    }
  }

  @Transport.Each
  void aReaderAndAWriterShareEachEnd(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      byte[] there = Payload.of(1, Link.OVERFILL_BYTES);
      byte[] back = Payload.of(2, Link.OVERFILL_BYTES);
      Task<byte[]> nearReader = Task.green(() -> link.near().readFully(back.length)).blocked();
      Task<Void> nearWriter = Task.go(() -> link.near().write(there)).blocked();
      Task<Void> farWriter = Task.go(() -> link.far().write(back));
      Payload.check(nearReader.get(), back);
      assertThat(nearWriter.isDone()).as("a write that nobody has read").isFalse();
      Payload.check(link.far().readFully(there.length), there);
      nearWriter.get();
      farWriter.get();
    }
  }

  @Transport.Each
  void aReadTakesNoMoreThanItAskedFor(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      byte[] bytes = new byte[10];
      Task<Integer> reader = Task.green(() -> link.near().read(bytes, 3, 4)).blocked();
      link.far().write(new byte[] {1, 2, 3, 4, 5, 6, 7});
      assertThat(reader.get()).isEqualTo(4);
      assertThat(bytes).containsExactly(0, 0, 0, 1, 2, 3, 4, 0, 0, 0);
      assertThat(Task.platform(() -> link.near().readFully(3)).get()).containsExactly(5, 6, 7);
    }
  }

  @Transport.Each
  void aFullReadIsFollowedByTheRestWithoutNewData(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      byte[] message = Payload.of(3, 1000);
      Task<Void> reader =
          Task.go(
                  () -> {
                    for (int from = 0; from < message.length; from += 100) {
                      Payload.check(
                          link.near().readFully(100),
                          Arrays.copyOfRange(message, from, from + 100));
                    }
                  })
              .blocked();
      link.far().write(message);
      reader.get();
    }
  }

  @Transport.Each
  void dataThatCameWhileNobodyWaitedIsRead(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      for (int round = 0; round < 6; round++) {
        link.far().writeByte(round);
        if (round % 2 == 0) {
          Thread.sleep(1);
        }
        assertThat(link.near().readLoneByte()).isEqualTo(round);
      }
    }
  }

  @Transport.Each
  void emptyReadsAndWritesReturnAtOnce(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      assertThat(link.near().read(new byte[4], 2, 0)).isZero();
      link.far().write(new byte[0]);
      link.far().writeByte(9);
      assertThat(link.near().read(new byte[0], 0, 0)).isZero();
      assertThat(link.near().readLoneByte()).isEqualTo(9);
    }
  }

  @Transport.Each
  void theArrayMayChangeOnceAWriteReturns(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      byte[] message = Payload.of(4, 64);
      byte[] one = new byte[1];
      for (byte value : message) {
        one[0] = value;
        link.near().write(one);
      }
      link.near().close();
      Payload.check(link.far().readToEnd(100), message);
    }
  }

  @Transport.Each
  void aSocketPassesBetweenGreenAndPlatformThreads(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      for (int turn = 0; turn < 4; turn++) {
        Callable<Integer> read = link.near()::readLoneByte;
        Task<Integer> reader = (turn % 2 == 0 ? Task.green(read) : Task.platform(read)).blocked();
        link.far().writeByte(turn);
        assertThat(reader.get()).isEqualTo(turn);
      }
    }
  }

  @Transport.Each
  void aPlatformThreadWritesWhileAGreenThreadReads(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      byte[] message = Payload.of(5, Link.OVERFILL_BYTES);
      Task<Integer> reader = Task.green(link.near()::readLoneByte).blocked();
      Task<Void> writer = Task.goPlatform(() -> link.near().write(message));
      Payload.check(link.far().readFully(message.length), message);
      writer.get();
      link.far().writeByte(7);
      assertThat(reader.get()).isEqualTo(7);
    }
  }

  @Transport.Each
  void severalReadersEachGetTheirOwnByte(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      List<Task<Byte>> readers = new ArrayList<>();
      for (int i = 0; i < 3; i++) {
        readers.add(Task.green(() -> link.near().readFully(1)[0]).blocked());
      }
      link.far().write(new byte[] {1, 2, 3});
      assertThat(List.of(readers.get(0).get(), readers.get(1).get(), readers.get(2).get()))
          .containsExactlyInAnyOrder((byte) 1, (byte) 2, (byte) 3);
    }
  }

  @Transport.Each
  void strayUnparksNeitherEndAReadNorRepeatAWrite(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      byte[] message = Payload.of(6, 100);
      Task<byte[]> reader = Task.green(() -> link.near().readToEnd(64));
      for (byte value : message) {
        LockSupport.unpark(Thread.currentThread());
        LockSupport.unpark(reader.thread());
        link.far().writeByte(value);
        LockSupport.unpark(reader.thread());
      }
      link.far().shutdownOutput();
      Payload.check(reader.get(), message);
    }
  }

  @Transport.Each
  void aReadAndAWriteMayHoldAMonitor(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      Object monitor = new Object();
      Task<Integer> reader =
          Task.green(
              () -> {
                synchronized (monitor) {
                  link.near().writeByte(1);
                  return link.near().readLoneByte();
                }
              });
      assertThat(link.far().readLoneByte()).isEqualTo(1);
      link.far().writeByte(2);
      synchronized (monitor) {
        link.far().shutdownOutput();
      }
      assertThat(reader.get()).isEqualTo(2);
    }
  }

  @Transport.EachTcp
  void availableCountsWhatNoReadHasTaken(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      InputStream in = link.near().socket().getInputStream();
      assertThat(in.available()).isZero();
      Task<byte[]> reader = Task.green(() -> link.near().readFully(10)).blocked();
      link.far().write(new byte[100]);
      reader.get();
      assertThat(in.available()).isEqualTo(90);
      assertThat(in.skip(40)).isEqualTo(40);
      assertThat(in.available()).isEqualTo(50);
    }
  }

  @Transport.EachTcp
  @EnabledOnOs(OS.LINUX)
  void aReadGoesOnPastAnUrgentByte(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      sendAroundUrgentByte(link.far());
      assertThat(link.near().readFully(4)).containsExactly(1, 2, 3, 4);
    }
  }

  @Transport.EachTcp
  @EnabledOnOs(OS.LINUX)
  void aWaitingReadGoesOnPastAnInlineUrgentByte(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      link.near().socket().setOOBInline(true);
      Task<byte[]> reader = Task.green(() -> link.near().readFully(5)).blocked();
      sendAroundUrgentByte(link.far());
      assertThat(reader.get()).containsExactly(1, 2, 99, 3, 4);
    }
  }

  private static void sendAroundUrgentByte(End end) throws IOException {
    end.write(new byte[] {1, 2});
    end.socket().sendUrgentData(99);
    end.write(new byte[] {3, 4});
  }
}
