package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.Pipe;
import org.junit.jupiter.api.Test;

/** Pipes use the socket code of the JDK on descriptors that are no sockets. */
@Behaviour
@AlsoInCrowd
class PipeIT {
  @Test
  void bytesAndThenTheEndArrive() throws Exception {
    Pipe pipe = Pipe.open();
    byte[] message = Payload.of(1, 300_000);
    try (InputStream in = Channels.newInputStream(pipe.source())) {
      Task<byte[]> reader = Task.green(in::readAllBytes).blocked();
      try (OutputStream out = Channels.newOutputStream(pipe.sink())) {
        out.write(message);
      }
      Payload.check(reader.get(), message);
    }
  }

  @Test
  void closeEndsARead() throws Exception {
    Pipe pipe = Pipe.open();
    try (Pipe.SinkChannel sink = pipe.sink()) {
      Task<Integer> reader = Task.green(() -> pipe.source().read(ByteBuffer.allocate(8))).blocked();
      pipe.source().close();
      assertThat(reader.failure()).isExactlyInstanceOf(AsynchronousCloseException.class);
      assertThatThrownBy(() -> sink.write(ByteBuffer.allocate(1))).hasMessage("Broken pipe");
    }
  }

  @Test
  void theReadersCloseEndsAWrite() throws Exception {
    Pipe pipe = Pipe.open();
    try (OutputStream out = Channels.newOutputStream(pipe.sink())) {
      Task<Void> writer = Task.go(() -> out.write(new byte[300_000])).blocked();
      pipe.source().close();
      assertThat(writer.failure()).isExactlyInstanceOf(IOException.class).hasMessage("Broken pipe");
    }
  }

  @Test
  void anInterruptEndsARead() throws Exception {
    Pipe pipe = Pipe.open();
    assertThat(InterruptIT.interruptDuring(() -> pipe.source().read(ByteBuffer.allocate(8))))
        .isExactlyInstanceOf(ClosedByInterruptException.class);
    assertThat(pipe.source().isOpen()).isFalse();
    pipe.sink().close();
  }
}
