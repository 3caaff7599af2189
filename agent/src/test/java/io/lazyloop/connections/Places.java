package io.lazyloop.connections;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.connections.Listener.Api;
import java.io.Closeable;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Checks, under a limit of two, when an accept waits and what lets it go on. */
final class Places {
  private static final Duration A_WHILE = Duration.ofMillis(25);

  private Places() {}

  public static void main(String[] arguments) throws Exception {
    for (Api api : Api.values()) {
      aCloseFreesOnePlace(api, Thread.ofPlatform().daemon());
      aCloseFreesOnePlace(api, Thread.ofVirtual());
      aDroppedConnectionFreesItsPlace(api);
    }
    aNonBlockingAcceptCountsAndNeverWaits();
    severalAcceptorsShareTheLimit();
    System.out.println("done");
  }

  private static void aCloseFreesOnePlace(Api api, Thread.Builder builder) throws Exception {
    try (Listener listener = new Listener(api).connect(4);
        Listener other = new Listener(api).connect(1);
        Closeable first = listener.accept();
        Closeable second = listener.accept()) {
      FutureTask<Closeable> third = waitingAccept(listener, builder);
      other.accept().close();
      first.close();
      first.close();
      try (var _ = third.get()) {
        FutureTask<Closeable> fourth = waitingAccept(listener, builder);
        second.close();
        fourth.get().close();
      }
    }
  }

  @SuppressWarnings("UnnecessaryAsync") // a plain local could be collected too early
  private static void aDroppedConnectionFreesItsPlace(Api api) throws Exception {
    try (Listener listener = new Listener(api).connect(4);
        var _ = listener.accept()) {
      AtomicReference<Closeable> dropped = new AtomicReference<>(listener.accept());
      FutureTask<Closeable> third = waitingAccept(listener, Thread.ofVirtual());
      dropped.set(null);
      while (!third.isDone()) {
        System.gc();
        Thread.sleep(5);
      }
      // The JDK's cleaner closes a dropped socket too, which must not free a second place.
      try (var _ = third.get()) {
        var _ = waitingAccept(listener, Thread.ofVirtual());
      }
    }
  }

  private static FutureTask<Closeable> waitingAccept(Listener listener, Thread.Builder builder)
      throws InterruptedException {
    FutureTask<Closeable> accept = new FutureTask<>(listener::accept);
    assertThat(builder.start(accept).join(A_WHILE)).as("the accept has returned").isFalse();
    return accept;
  }

  private static void aNonBlockingAcceptCountsAndNeverWaits() throws Exception {
    try (ServerSocketChannel listener = ServerSocketChannel.open().bind(Listener.ANY_PORT)) {
      listener.configureBlocking(false);
      List<SocketChannel> sockets = new ArrayList<>();
      while (sockets.size() < 4) {
        sockets.add(SocketChannel.open(listener.getLocalAddress()));
      }
      while (sockets.size() < 7) {
        SocketChannel accepted = listener.accept();
        if (accepted != null) {
          sockets.add(accepted);
        }
      }
      listener.configureBlocking(true);
      sockets.removeLast().close();
      FutureTask<Closeable> accept = new FutureTask<>(listener::accept);
      assertThat(Thread.startVirtualThread(accept).join(A_WHILE)).isFalse();
      sockets.removeLast().close();
      accept.get().close();
      for (SocketChannel socket : sockets) {
        socket.close();
      }
    }
  }

  private static void severalAcceptorsShareTheLimit() throws Exception {
    AtomicInteger open = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    try (Listener listener = new Listener(Api.SOCKET).connect(40);
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int acceptor = 0; acceptor < 40; acceptor++) {
        var _ =
            threads.submit(
                () -> {
                  try (var _ = (Socket) listener.accept()) {
                    most.accumulateAndGet(open.incrementAndGet(), Math::max);
                    Thread.sleep(2);
                    return open.decrementAndGet();
                  }
                });
      }
    }
    assertThat(most).hasValueBetween(1, 2);
  }
}
