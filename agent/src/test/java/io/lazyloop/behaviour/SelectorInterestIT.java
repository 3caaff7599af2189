package io.lazyloop.behaviour;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Interests that are paused and resumed, as servers do for each request, and selectors passed on.
 */
@Behaviour
class SelectorInterestIT {
  private static final int PAUSE_MILLIS = 3;

  @Test
  void aPausedKeyEndsNoSelectAndIsReadyWhenResumed() throws Exception {
    try (Link link = Transport.HEAP_CHANNEL.connect();
        Selector selector = Selector.open()) {
      SelectionKey key = paused(link, selector);
      for (int selects = 0; selects < 8; selects++) {
        link.far().writeByte(selects);
        for (int select = 0; select < selects; select++) {
          assertTimesOut(selector);
        }
        key.interestOps(OP_READ);
        assertThat(selector.select(_ -> {})).isEqualTo(1);
        assertThat(link.near().readLoneByte()).isEqualTo(selects);
        key.interestOps(0);
        selector.selectNow();
      }
      link.far().close();
      assertTimesOut(selector);
      key.interestOps(OP_READ);
      assertThat(selector.select(_ -> {})).isEqualTo(1);
    }
  }

  @Test
  void aPausedKeyCanBeResumedForWritingOrRegisteredAnew() throws Exception {
    try (Link link = Transport.HEAP_CHANNEL.connect();
        Selector selector = Selector.open()) {
      SelectionKey key = paused(link, selector).interestOps(OP_WRITE);
      assertThat(selector.select(_ -> {})).isEqualTo(1);
      assertThat(key.readyOps()).isEqualTo(OP_WRITE);

      paused(link, selector).cancel();
      selector.selectNow();
      link.far().writeByte(1);
      assertTimesOut(selector);
      link.near().channel().register(selector, OP_READ);
      assertThat(selector.select(_ -> {})).isEqualTo(1);
    }
  }

  @Test
  void aNewChannelWithAPausedOnesNumberIsSelected() throws Exception {
    try (Selector selector = Selector.open()) {
      for (int round = 0; round < 4; round++) {
        try (Link link = Transport.HEAP_CHANNEL.connect()) {
          link.near().channel().configureBlocking(false).register(selector, OP_READ);
          link.far().writeByte(round);
          assertThat(selector.select(_ -> {})).isEqualTo(1);
          paused(link, selector);
        }
        selector.selectNow();
      }
    }
  }

  @Test
  void aPlatformThreadCanTakeOverWithAWakeUpAndAPausedKey() throws Exception {
    try (Link link = Transport.HEAP_CHANNEL.connect();
        Selector selector = Selector.open()) {
      for (int round = 0; round < 3; round++) {
        paused(link, selector);
        selector.wakeup();
        assertThat(Task.platform(selector::select).get()).isZero();
        link.far().writeByte(round);
        Task.goPlatform(() -> assertTimesOut(selector)).get();
        assertThat(selector.wakeup().select()).isZero();
        assertTimesOut(selector);
      }
    }
  }

  @Test
  void aWakeUpDoesNotHideAKeyThatIsReady() throws Exception {
    List<Pipe> pipes = new ArrayList<>();
    try (Selector selector = Selector.open()) {
      Pipe pipe = registered(selector, pipes);
      selector.selectNow();
      pipe.sink().write(ByteBuffer.allocate(1));
      assertThat(selector.wakeup().select()).isEqualTo(1);
    } finally {
      close(pipes);
    }
  }

  /** The JDK takes at most 1,024 events from the kernel at a time. */
  @Test
  void manyPausedKeysDoNotHideOneThatIsReady() throws Exception {
    List<Pipe> pipes = new ArrayList<>();
    try (Selector selector = Selector.open()) {
      while (pipes.size() < 1100) {
        registered(selector, pipes);
      }
      selector.selectNow();
      selector.keys().forEach(key -> key.interestOps(0));
      pipes.getLast().source().keyFor(selector).interestOps(OP_READ);
      for (Pipe pipe : pipes) {
        pipe.sink().write(ByteBuffer.allocate(1));
      }
      assertThat(selector.selectNow()).isEqualTo(1);
    } finally {
      close(pipes);
    }
  }

  private static SelectionKey paused(Link link, Selector selector) throws IOException {
    SelectionKey key = link.near().channel().configureBlocking(false).register(selector, OP_READ);
    selector.selectNow(_ -> {});
    key.interestOps(0);
    selector.selectNow(_ -> {});
    return key;
  }

  private static void assertTimesOut(Selector selector) throws IOException {
    long start = System.nanoTime();
    assertThat(selector.select(PAUSE_MILLIS)).isZero();
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(PAUSE_MILLIS * 1_000_000L);
  }

  private static Pipe registered(Selector selector, List<Pipe> pipes) throws IOException {
    Pipe pipe = Pipe.open();
    pipes.add(pipe);
    pipe.source().configureBlocking(false).register(selector, OP_READ);
    return pipe;
  }

  private static void close(List<Pipe> pipes) throws IOException {
    for (Pipe pipe : pipes) {
      pipe.sink().close();
      pipe.source().close();
    }
  }
}
