package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.ByteArrayOutputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** A read times out no sooner than asked, and the socket loses nothing by it. */
@Behaviour
@AlsoInCrowd
class ReadTimeoutIT {
  @Transport.EachWithTimeouts
  void aTimedOutSocketStaysUsable(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      link.near().socket().setSoTimeout(15);
      long start = System.nanoTime();
      assertThatThrownBy(link.near()::readLoneByte)
          .isExactlyInstanceOf(SocketTimeoutException.class)
          .hasMessage("Read timed out");
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .isGreaterThanOrEqualTo(Duration.ofMillis(15));
      link.near().socket().setSoTimeout(0);
      link.afterShortRead();
    }
  }

  @Transport.EachWithTimeouts
  void dataThatIsAlreadyThereNeverTimesOut(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      link.near().socket().setSoTimeout(1);
      for (int round = 0; round < 20; round++) {
        link.far().writeByte(round);
        Task.await("the byte arrives", () -> link.near().socket().getInputStream().available() > 0);
        try {
          assertThat(link.near().readLoneByte()).isEqualTo(round);
        } catch (SocketTimeoutException e) {
          // The JDK itself gives up unread if it loses the processor while it takes the read lock.
          assertThat(e.getStackTrace()[0].getMethodName()).as("%s", e).isIn("read", "blockingRead");
          link.near().socket().setSoTimeout(0);
          assertThat(link.near().readLoneByte()).isEqualTo(round);
          link.near().socket().setSoTimeout(1);
        }
      }
    }
  }

  @Transport.EachWithTimeouts
  void timeoutsThatRaceWithDataLoseNone(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      byte[] message = Payload.of(1, 40);
      Task<Void> writer =
          Task.go(
              () -> {
                for (byte value : message) {
                  LockSupport.parkNanos(1_000_000 + value * 2_000L);
                  link.far().writeByte(value);
                }
                link.far().shutdownOutput();
              });
      link.near().socket().setSoTimeout(1);
      ByteArrayOutputStream received = new ByteArrayOutputStream();
      byte[] bytes = new byte[100];
      for (int count = 0; count >= 0; ) {
        received.write(bytes, 0, count);
        try {
          count = link.near().read(bytes, 0, bytes.length);
        } catch (SocketTimeoutException tooEarly) {
          count = 0;
        }
      }
      writer.get();
      Payload.check(received.toByteArray(), message);
    }
  }

  @Transport.EachWithTimeouts
  void anEarlierReadsTimerDoesNotEndALaterRead(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      Task<Void> writer =
          Task.go(
              () -> {
                Thread.sleep(1);
                link.far().writeByte(1);
                Thread.sleep(40);
                link.far().writeByte(2);
                link.far().shutdownOutput();
              });
      link.near().socket().setSoTimeout(25);
      Throwable thrown = catchThrowable(() -> link.near().readFully(1));
      link.near().socket().setSoTimeout(Integer.MAX_VALUE);
      // On a loaded machine the first read may time out after all.
      assertThat(link.near().readToEnd(10))
          .isEqualTo(thrown instanceof SocketTimeoutException ? new byte[] {1, 2} : new byte[] {2});
      writer.get();
    }
  }

  @Transport.EachWithTimeouts
  void strayUnparksDoNotPutATimeoutOff(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      link.near().socket().setSoTimeout(20);
      Task<Integer> reader = Task.green(link.near()::readLoneByte);
      Task.await(
          "the read times out",
          () -> {
            LockSupport.unpark(reader.thread());
            return reader.isDone();
          });
      assertThat(reader.failure()).isExactlyInstanceOf(SocketTimeoutException.class);
    }
  }

  @Transport.EachWithTimeouts
  void theTimeoutDoesNotApplyToWrites(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      link.near().socket().setSoTimeout(1);
      byte[] message = Payload.of(2, Link.OVERFILL_BYTES);
      Task<Void> writer = Task.go(() -> link.near().write(message)).blocked();
      assertThatThrownBy(link.near()::readLoneByte)
          .isExactlyInstanceOf(SocketTimeoutException.class);
      Payload.check(link.far().readFully(message.length), message);
      writer.get();
    }
  }
}
