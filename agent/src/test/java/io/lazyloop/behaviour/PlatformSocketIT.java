package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A platform thread's wait for a plain socket ignores interrupts, and is no park. */
@Behaviour
@OnPlatformThreads
class PlatformSocketIT {
  private static final Duration WATCH = Duration.ofMillis(20);

  @ParameterizedTest
  @CsvSource({"SOCKET, true", "SOCKET, false", "TIMED_SOCKET, true", "TIMED_SOCKET, false"})
  void aReadOutlastsInterrupts(Transport transport, boolean pending) throws Exception {
    try (Link link = transport.connect().afterShortRead()) {
      outlastsInterrupts(
          pending,
          () -> assertThat(link.near().readLoneByte()).isEqualTo(7),
          () -> link.far().writeByte(7));
      assertThat(link.near().isOpen()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWriteOutlastsInterrupts(boolean pending) throws Exception {
    try (Link link = Transport.SOCKET.connect()) {
      byte[] message = Payload.of(1, Link.OVERFILL_BYTES);
      outlastsInterrupts(
          pending,
          () -> link.near().write(message),
          () -> Payload.check(link.far().readFully(message.length), message));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anAcceptOutlastsInterrupts(boolean pending) throws Exception {
    try (ServerSocket listener = Loopback.listen();
        Socket client = new Socket()) {
      outlastsInterrupts(
          pending,
          () -> listener.accept().close(),
          () -> client.connect(listener.getLocalSocketAddress()));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @EnabledOnOs(OS.LINUX)
  void aConnectOutlastsInterrupts(boolean pending) throws Exception {
    try (var full = new AcceptConnectIT.FullListener()) {
      Socket socket = new Socket();
      outlastsInterrupts(
          pending,
          () -> assertThatThrownBy(() -> socket.connect(full.address)).hasMessage("Socket closed"),
          socket::close);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aReceiveOutlastsInterrupts(boolean pending) throws Exception {
    try (DatagramSocket socket = new DatagramSocket(Loopback.ANY_PORT)) {
      outlastsInterrupts(
          pending,
          () -> socket.receive(new DatagramPacket(new byte[8], 8)),
          () -> socket.send(new DatagramPacket(new byte[1], 1, socket.getLocalSocketAddress())));
    }
  }

  /** The agent's limit has its own wait, which replaces the JDK's. */
  @Test
  @AgentOnly
  void anAcceptBehindTheConnectionLimitOutlastsInterrupts() throws Exception {
    Run.inChildJvm(List.of("-Dlazyloop.max-connections=1"), BehindLimit.class).succeeded();
  }

  static final class BehindLimit {
    public static void main(String[] arguments) throws Exception {
      for (boolean pending : List.of(true, false)) {
        try (ServerSocket listener = Loopback.listen();
            Socket _ = new Socket(Loopback.HOST, listener.getLocalPort());
            Socket _ = new Socket(Loopback.HOST, listener.getLocalPort());
            Socket first = listener.accept()) {
          outlastsInterrupts(pending, () -> listener.accept().close(), first::close);
        }
      }
    }
  }

  /** The JDK's poller would wait with the thread's permit. */
  @Test
  @AgentOnly
  void theSameHoldsWithTheJdksPoller() throws Exception {
    Run.inChildJvm(List.of("-Dlazyloop.backend=jdk"), WithJdkPoller.class).succeeded();
  }

  static final class WithJdkPoller {
    public static void main(String[] arguments) throws Exception {
      new PlatformSocketIT().aReadOutlastsInterrupts(Transport.SOCKET, false);
      new PlatformSocketIT().aReadNeitherUsesNorLeavesAPermit(Transport.SOCKET);
    }
  }

  @Test
  void aTimeoutStillEndsAnInterruptedThreadsRead() throws Exception {
    try (Link link = Transport.SOCKET.connect()) {
      link.near().socket().setSoTimeout(5);
      Thread.currentThread().interrupt();
      assertThatThrownBy(link.near()::readLoneByte)
          .isExactlyInstanceOf(SocketTimeoutException.class);
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Transport.Each
  void aReadNeitherUsesNorLeavesAPermit(Transport transport) throws Exception {
    try (Link link = transport.connect()) {
      Task<Void> reader =
          Task.go(
              () -> {
                LockSupport.unpark(Thread.currentThread());
                link.near().readLoneByte();
                LockSupport.park();
                link.near().writeByte(0);
                link.near().readLoneByte();
                long start = System.nanoTime();
                LockSupport.parkNanos(WATCH.toNanos());
                assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(WATCH.toNanos());
              });
      assertThat(reader.blocked().thread().getState()).isEqualTo(Thread.State.RUNNABLE);
      link.far().writeByte(1);
      link.far().readLoneByte();
      reader.blocked();
      link.far().writeByte(2);
      reader.get();
    }
  }

  /** The call must go on, at rest and with its status to be seen, until the ending lets it end. */
  private static void outlastsInterrupts(boolean pending, Task.Body call, Task.Body ending)
      throws Exception {
    Task<Boolean> task =
        Task.green(
            () -> {
              if (pending) {
                Thread.currentThread().interrupt();
              }
              call.run();
              return Thread.interrupted();
            });
    Thread thread = task.blocked().thread();
    assertThat(thread.isInterrupted()).isEqualTo(pending);
    for (int round = 0; round < 2; round++) {
      thread.interrupt();
      awaitRest(task.blocked());
      assertThat(thread.isInterrupted()).isTrue();
      assertThat(thread.getState()).isEqualTo(Thread.State.RUNNABLE);
    }
    ending.run();
    assertThat(task.get()).as("the interrupt status").isTrue();
  }

  /** Waits until the thread uses no CPU, which one that spins never gets to. */
  static void awaitRest(Task<?> task) throws Exception {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long id = task.thread().threadId();
    Task.await(
        "the thread rests",
        () -> {
          long before = threads.getThreadCpuTime(id);
          Thread.sleep(WATCH);
          assertThat(before).as("the CPU time of a live thread").isNotNegative();
          return threads.getThreadCpuTime(id) == before;
        });
  }
}
