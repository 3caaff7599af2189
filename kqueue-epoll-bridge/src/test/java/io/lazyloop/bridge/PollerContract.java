package io.lazyloop.bridge;

import static io.lazyloop.bridge.Poller.EXCEPTIONAL;
import static io.lazyloop.bridge.Poller.FOREVER;
import static io.lazyloop.bridge.Poller.READABLE;
import static io.lazyloop.bridge.Poller.WRITABLE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** What every {@link Poller} must do, on real sockets and pipes. */
abstract class PollerContract {
  private static final long QUIET_NANOS = 20_000_000;
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final List<Closeable> opened = new ArrayList<>();

  // Set before each test.
  Poller poller;
  SocketChannel near;
  SocketChannel far;

  abstract Poller open();

  @BeforeEach
  void openPollerAndConnect() throws IOException {
    poller = open();
    connect();
  }

  @AfterEach
  void closeAll() throws IOException {
    poller.close();
    for (Closeable each : opened) {
      each.close();
    }
  }

  @Test
  void aPollWithNothingToReportWaitsForItsTimeout() {
    assertThat(poller.poll(0)).isZero();
    for (long nanos : new long[] {1, 300_000, 1_500_000}) {
      long start = System.nanoTime();
      assertThat(poller.poll(nanos)).isZero();
      assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(nanos);
    }
  }

  @Test
  void whatIsReadyWhenAddedIsReportedOnce() throws IOException {
    send(far);
    assertThat(poller.add(fd(near), 7)).isZero();
    await(near, 7, READABLE | WRITABLE);
    assertQuiet();
  }

  @Test
  void eachArrivalIsAnEdgeAlthoughNothingWasRead() throws IOException {
    watch(near, 1);
    for (int round = 0; round < 3; round++) {
      send(far);
      await(near, 1, READABLE);
      assertQuiet();
    }
  }

  @Test
  void aFullSocketBecomesWritableWhenItsPeerReads() throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
    long unread = 0;
    poller.add(fd(near), 1);
    do {
      for (int count; (count = near.write(buffer.clear())) > 0; ) {
        unread += count;
      }
    } while (poller.poll(10 * QUIET_NANOS) > 0);
    while (unread > 0) {
      unread -= far.read(buffer.clear());
    }
    await(near, 1, WRITABLE);
  }

  @Test
  void dataFollowedByItsEndIsExceptional() throws IOException {
    watch(near, 1);
    send(far);
    far.shutdownOutput();
    await(near, 1, READABLE | EXCEPTIONAL);
  }

  @Test
  void urgentDataIsExceptional() throws IOException {
    watch(near, 1);
    send(far);
    far.socket().sendUrgentData(1);
    send(far);
    await(near, 1, READABLE | EXCEPTIONAL);
  }

  @Test
  void aResetAffectsBothDirections() throws IOException {
    watch(near, 1);
    far.setOption(StandardSocketOptions.SO_LINGER, 0).close();
    await(near, 1, READABLE | WRITABLE | EXCEPTIONAL);
  }

  @Test
  void aListenerIsReadableWhenAConnectionWaits() throws IOException {
    ServerSocketChannel listener = keep(ServerSocketChannel.open().bind(ANY_PORT));
    assertThat(poller.add(fd(listener), 1)).isZero();
    assertQuiet();
    keep(SocketChannel.open(listener.getLocalAddress()));
    await(listener, 1, READABLE);
  }

  @Test
  void aPipeReportsDataAndThenItsEnd() throws IOException {
    Pipe pipe = Pipe.open();
    assertThat(poller.add(fd(keep(pipe.source())), 1)).isZero();
    send(pipe.sink());
    await(pipe.source(), 1, READABLE);
    pipe.sink().close();
    await(pipe.source(), 1, READABLE | EXCEPTIONAL);
  }

  @Test
  void aPipeThatLostItsReaderBeforeItWasAddedIsReported() throws IOException {
    Pipe pipe = Pipe.open();
    pipe.source().close();
    assertThat(poller.add(fd(keep(pipe.sink())), 9)).isZero();
    await(pipe.sink(), 9, WRITABLE | EXCEPTIONAL);
  }

  @Test
  void aSelectorCanBeWatched() throws IOException {
    Selector selector = keep(Selector.open());
    assertThat(poller.add(fd(selector), 1)).isZero();
    selector.wakeup();
    await(selector, 1, READABLE);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE})
  void addingAgainChangesTheGenerationAndReportsAnew(int generation) throws IOException {
    send(far);
    poller.add(fd(near), 1);
    await(near, 1, READABLE | WRITABLE);
    assertThat(poller.add(fd(near), generation)).isZero();
    await(near, generation, READABLE | WRITABLE);
  }

  @Test
  void aRemovedDescriptorIsSilentUntilAddedAgain() throws IOException {
    poller.add(fd(near), 1);
    poller.remove(fd(near));
    poller.remove(fd(near));
    send(far);
    assertQuiet();
    poller.add(fd(near), 2);
    await(near, 2, READABLE | WRITABLE);
  }

  @Test
  void collectedEventsOutliveRemoveAndClose() throws IOException {
    int fd = fd(near);
    poller.add(fd, 5);
    assertThat(poller.poll(FOREVER)).isEqualTo(1);
    poller.remove(fd);
    near.close();
    assertThat(List.of(poller.fd(0), poller.generation(0), poller.readiness(0)))
        .containsExactly(fd, 5, WRITABLE);
  }

  @Test
  void aNumberThatWasClosedWithoutRemoveServesItsNextSocket() throws IOException {
    int number = fd(near);
    watch(near, 1);
    near.close();
    near = keep(SocketChannel.open());
    for (int tries = 0; fd(near) != number; tries++) {
      assumeTrue(tries < 20, "another thread took the number");
      near = keep(SocketChannel.open());
    }
    try (ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT)) {
      near.connect(listener.getLocalAddress());
      far = keep(listener.accept());
    }
    assertQuiet();
    watch(near, 2);
    send(far);
    await(near, 2, READABLE);
  }

  @Test
  void aNumberThatIsNotOpenIsRefused() {
    int ebadf = 9;
    assertThat(poller.add(1_000_000, 1)).isEqualTo(-ebadf);
    poller.remove(1_000_000);
    assertQuiet();
  }

  @Test
  void moreEventsThanOnePollHoldsAreAllReported() throws IOException {
    Set<Integer> silent = new HashSet<>();
    for (int i = 0; i < 300; i++) {
      int fd = fd(keep(DatagramChannel.open().bind(ANY_PORT)));
      assertThat(poller.add(fd, ~fd)).isZero();
      silent.add(fd);
      if (i == 100) {
        poller.wake();
      }
    }
    while (!silent.isEmpty()) {
      for (int event = poller.poll(FOREVER) - 1; event >= 0; event--) {
        assertThat(poller.generation(event)).isEqualTo(~poller.fd(event));
        assertThat(silent.remove(poller.fd(event))).isTrue();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {FOREVER, FOREVER - 1})
  void anotherThreadsWakeAndAddEndAPoll(long timeoutNanos) throws Exception {
    Executor later = CompletableFuture.delayedExecutor(20, MILLISECONDS);
    CompletableFuture<Void> waker = CompletableFuture.runAsync(poller::wake, later);
    assertThat(poller.poll(timeoutNanos)).isZero();
    waker.get();
    CompletableFuture<Integer> adder =
        CompletableFuture.supplyAsync(() -> poller.add(fd(near), 1), later);
    assertThat(poller.poll(timeoutNanos)).isEqualTo(1);
    assertThat(adder.get()).isZero();
  }

  @Test
  void wakesBeforeAPollCountAsOne() {
    for (int round = 0; round < 2; round++) {
      poller.wake();
      poller.wake();
      assertThat(poller.poll(FOREVER)).isZero();
      long start = System.nanoTime();
      assertQuiet();
      assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(QUIET_NANOS);
    }
  }

  @Test
  void noWakeIsLostAmongSeveralWakers() throws Exception {
    int each = 2000;
    AtomicInteger posted = new AtomicInteger();
    try (ExecutorService wakers = Executors.newFixedThreadPool(2)) {
      for (int waker = 0; waker < 2; waker++) {
        wakers.execute(
            () -> {
              for (int i = 0; i < each; i++) {
                posted.incrementAndGet();
                poller.wake();
              }
            });
      }
      while (posted.get() < 2 * each) {
        assertThat(poller.poll(FOREVER)).isZero();
      }
    }
  }

  /** Polls until the descriptor has shown all these bits. No other may have an event. */
  private void await(Object channel, int generation, int wanted) {
    for (int seen = 0; (seen & wanted) != wanted; ) {
      int count = poller.poll(SECONDS.toNanos(10));
      assertThat(count).as("events, after readiness %d of %d", seen, wanted).isPositive();
      for (int event = 0; event < count; event++) {
        assertThat(poller.fd(event)).isEqualTo(fd(channel));
        assertThat(poller.generation(event)).isEqualTo(generation);
        seen |= poller.readiness(event);
      }
    }
  }

  private void watch(SocketChannel channel, int generation) {
    assertThat(poller.add(fd(channel), generation)).isZero();
    await(channel, generation, WRITABLE);
  }

  private void assertQuiet() {
    assertThat(poller.poll(QUIET_NANOS)).isZero();
  }

  private void connect() throws IOException {
    try (ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT)) {
      near = keep(SocketChannel.open(listener.getLocalAddress()));
      near.configureBlocking(false);
      far = keep(listener.accept()).setOption(StandardSocketOptions.TCP_NODELAY, true);
    }
  }

  private <T extends Closeable> T keep(T closeable) {
    opened.add(closeable);
    return closeable;
  }

  private static void send(WritableByteChannel channel) throws IOException {
    assertThat(channel.write(ByteBuffer.allocate(1))).isEqualTo(1);
  }

  /** The number of one of the JDK's channels or selectors. */
  static int fd(Object channel) {
    Field field =
        ReflectionSupport.findFields(
                channel.getClass(),
                each -> each.getName().matches("fdVal|epfd|kqfd"),
                HierarchyTraversalMode.BOTTOM_UP)
            .getFirst();
    return (int)
        ReflectionSupport.tryToReadFieldValue(field, channel)
            .getOrThrow(IllegalStateException::new);
  }
}
