package io.lazyloop.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class EpollPollerTest extends PollerContract {
  @Override
  Poller open() {
    return EpollPoller.open();
  }

  @Test
  void plainDataIsNotExceptional() throws IOException {
    Pipe pipe = Pipe.open();
    try (Pipe.SourceChannel source = pipe.source();
        Pipe.SinkChannel sink = pipe.sink()) {
      sink.write(ByteBuffer.allocate(1));
      poller.add(fd(source), 1);
      assertThat(poller.poll(Poller.FOREVER)).isEqualTo(1);
      assertThat(poller.readiness(0)).isEqualTo(Poller.READABLE);
    }
  }
}
