package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * An interrupt closes the channel that a thread waits on, or a virtual thread's socket, and stays
 * set.
 */
@Behaviour
@AlsoInCrowd
class InterruptIT {
  @Transport.EachInterruptible
  void anInterruptEndsARead(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      transport.checkInterrupted(interruptDuring(link.near()::readLoneByte));
      assertThat(link.near().isOpen()).isFalse();
      assertThat(link.far().readLoneByte()).isEqualTo(-1);
    }
  }

  @Transport.EachInterruptible
  void anInterruptEndsAWrite(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      byte[] message = Payload.of(1, Link.OVERFILL_BYTES);
      Throwable thrown = interruptDuring(() -> link.near().write(message));
      if (transport.isPlainSocket()) {
        transport.checkInterrupted(thrown);
      } else {
        // The interrupt may close the channel under a short write that still succeeds.
        assertThat(thrown).isInstanceOf(ClosedChannelException.class);
      }
      assertThat(link.near().isOpen()).isFalse();
      byte[] received = link.far().readToEnd(65536);
      Payload.check(received, Arrays.copyOf(message, received.length));
    }
  }

  @Transport.EachInterruptible
  void anInterruptedThreadDoesNotWait(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      Thread.currentThread().interrupt();
      transport.checkInterrupted(catchThrowable(link.near()::readLoneByte));
      assertThat(Thread.interrupted()).isTrue();
      assertThat(link.near().isOpen()).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SOCKET", "TIMED_SOCKET"})
  void anInterruptedThreadStillUsesASocketThatIsReady(Transport transport) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      link.far().writeByte(1);
      Task.await("the byte arrives", () -> link.near().socket().getInputStream().available() > 0);
      Thread.currentThread().interrupt();
      assertThat(link.near().readLoneByte()).isEqualTo(1);
      link.near().writeByte(2);
      assertThat(Thread.interrupted()).isTrue();
      assertThat(link.far().readLoneByte()).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SOCKET", "TIMED_SOCKET"})
  void interruptsDoNotDisturbWritesThatFit(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      byte[] message = Payload.of(2, 40);
      Task<Void> writer =
          Task.go(
              () -> {
                for (byte value : message) {
                  Thread.interrupted();
                  link.near().writeByte(value);
                }
              });
      Task.await(
          "the writer ends",
          () -> {
            writer.thread().interrupt();
            return writer.isDone();
          });
      writer.get();
      link.near().shutdownOutput();
      Payload.check(link.far().readToEnd(100), message);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ADAPTOR", "HEAP_CHANNEL", "DIRECT_CHANNEL"})
  void anInterruptedThreadWritesNothingToAChannel(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      Thread.currentThread().interrupt();
      transport.checkInterrupted(catchThrowable(() -> link.near().writeByte(1)));
      assertThat(Thread.interrupted()).isTrue();
      assertThat(link.far().readLoneByte()).isEqualTo(-1);
    }
  }

  @Transport.EachInterruptible
  void interruptingTheReaderEndsTheWriterToo(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      Task<Void> writer = Task.go(() -> link.near().write(new byte[Link.OVERFILL_BYTES])).blocked();
      transport.checkInterrupted(interruptDuring(link.near()::readLoneByte));
      assertThat(writer.failure())
          .isInstanceOf(IOException.class)
          .isNotInstanceOf(ClosedByInterruptException.class);
    }
  }

  /** Interrupts the call once it waits, and returns what it threw. The status must stay set. */
  static Throwable interruptDuring(Task.Body call) throws Exception {
    Task<Throwable> task =
        Task.green(
            () -> {
              Throwable thrown = catchThrowable(call::run);
              assertThat(Thread.interrupted()).as("the interrupt status after %s", thrown).isTrue();
              return thrown;
            });
    task.blocked().thread().interrupt();
    return task.get();
  }
}
