package io.lazyloop.agent.connections;

import static java.util.Objects.requireNonNull;

import io.lazyloop.agent.jdk.IoInternals.Sockets;
import io.lazyloop.agent.jdk.JavaBase;
import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.agent.threads.Twin;
import io.lazyloop.internal.OverloadLog;
import io.lazyloop.internal.io.HookResult;
import io.lazyloop.internal.io.Io;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.lang.ref.Cleaner;
import java.net.SocketImpl;
import java.nio.channels.SelectableChannel;
import org.jspecify.annotations.Nullable;

/**
 * The handlers of the {@code max-connections} option. A full listener answers the JDK's accept loop
 * that no connection is ready, and then replaces its wait. So that loop still sees to the timeout,
 * a close and an interrupt, and throws what it always does.
 *
 * <p>The state is attached to each {@code FileDescriptor}. It needs no table and no lock, and goes
 * when the socket does.
 */
public final class ConnectionLimit {
  /** Gives back the permit of a connection that is collected without having been closed. */
  private static final Cleaner COLLECTED = Cleaner.create();

  /** Written once, before any hook is live. */
  private static int limit;

  private ConnectionLimit() {}

  public static void prepare(int connectionsPerListener) throws ClassNotFoundException {
    Io.initialize(Sockets.class);
    limit = connectionsPerListener;
  }

  public static int acceptOnSocket(FileDescriptor listener, FileDescriptor connection) {
    return listener(listener).admit(connection, true);
  }

  public static int acceptOnChannel(
      FileDescriptor listener, FileDescriptor connection, SelectableChannel channel) {
    return listener(listener).admit(connection, channel.isBlocking());
  }

  public static boolean await(FileDescriptor listener) {
    return awaitFor(listener, 0);
  }

  public static boolean awaitFor(FileDescriptor listener, long nanos) {
    return listener(listener).await(nanos);
  }

  public static void acceptEndsOnSocket(SocketImpl listener, boolean accepted) {
    acceptEnds(Sockets.descriptorOf(listener), accepted);
  }

  public static void acceptEnds(FileDescriptor listener, boolean accepted) {
    if (Sockets.attachment(listener) instanceof Listener known) {
      known.finish(accepted);
    }
  }

  /** A descriptor of any kind is being closed, perhaps while a thread still waits on it. */
  public static void closes(FileDescriptor fd) {
    Object owner = Sockets.attachment(fd);
    if (owner instanceof Listener listener) {
      listener.close();
    } else if (owner instanceof Permit permit) {
      permit.close();
    }
  }

  /** Called under the listener's accept lock. */
  private static Listener listener(FileDescriptor fd) {
    if (Sockets.attachment(fd) instanceof Listener known) {
      return known;
    }
    Listener listener = new Listener();
    Sockets.attach(fd, listener);
    return listener;
  }

  /** One listening socket's state. Its fields are written under the JDK's accept lock. */
  private static final class Listener implements Closeable, Runnable {
    private final ConnectionPermits permits = new ConnectionPermits(limit);
    private final OverloadLog log =
        new OverloadLog(
            () -> JavaBase.lazyLogger("io.lazyloop"),
            "a listener",
            "it has reached max-connections=" + limit + ", and new clients wait",
            permits::holdsBack);

    /**
     * The descriptor of the connection being accepted, or null if the limit held the accept back.
     */
    private @Nullable FileDescriptor connection;

    int admit(FileDescriptor next, boolean blocking) {
      boolean heldBack = blocking && permits.isFull();
      if (heldBack) {
        log.note();
      }
      connection = heldBack ? null : next;
      return heldBack ? HookResult.UNAVAILABLE : HookResult.PASS;
    }

    /**
     * Returns false to have the JDK wait for the kernel, or act on a virtual thread's interrupt.
     */
    boolean await(long nanos) {
      if (connection != null
          || (Twin.isOnRealVirtualThread() && ThreadAccess.isInterrupted(Thread.currentThread()))) {
        return false;
      }
      Twin twin = Twin.current();
      boolean isAside = twin != null && twin.setInterruptAside();
      try {
        permits.await(nanos);
      } finally {
        if (twin != null && isAside) {
          twin.restoreInterrupt();
        }
      }
      return true;
    }

    void finish(boolean accepted) {
      if (accepted) {
        FileDescriptor fd = requireNonNull(connection);
        Sockets.attach(fd, new Permit(COLLECTED.register(fd, this)));
        permits.take();
      }
      connection = null;
    }

    /** One of its connections was closed or collected. */
    @Override
    public void run() {
      permits.giveBack();
    }

    @Override
    public void close() {
      permits.close();
    }
  }

  /** An open connection's permit, which is given back at most once. */
  private record Permit(Cleaner.Cleanable giveBack) implements Closeable {
    @Override
    public void close() {
      giveBack.clean();
    }
  }
}
