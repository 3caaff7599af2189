package io.lazyloop.agent.connections;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.connections.Gate;
import io.lazyloop.internal.io.Hooked;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.lang.ref.Cleaner;
import java.net.SocketImpl;
import java.nio.channels.SelectableChannel;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/**
 * The handlers of the {@code max-connections} option. A full listener answers the JDK's accept loop
 * that no connection is ready, and then replaces its wait. So that loop still sees to the timeout,
 * a close and an interrupt, and throws what it always does.
 *
 * <p>The state hangs on each {@code FileDescriptor}, in the field for the stream that owns it,
 * which a socket leaves empty. It needs no table and no lock, and goes when the socket does.
 */
public final class ConnectionLimit {
  /** {@code sun.nio.ch.IOStatus.UNAVAILABLE}. */
  private static final int NONE_READY = -2;

  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final long OWNER = UNSAFE.objectFieldOffset(FileDescriptor.class, "parent");
  private static final long SOCKET_FD = UNSAFE.objectFieldOffset(SocketImpl.class, "fd");

  /** The JDK closes a dropped socket, but not a dropped channel. */
  private static final Cleaner COLLECTED = Cleaner.create();

  /** Written once, before any hook is live. */
  private static int limit;

  private ConnectionLimit() {}

  public static void prepare(int connectionsPerListener) {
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
    acceptEnds((FileDescriptor) UNSAFE.getReference(listener, SOCKET_FD), accepted);
  }

  public static void acceptEnds(FileDescriptor listener, boolean accepted) {
    if (UNSAFE.getReferenceVolatile(listener, OWNER) instanceof Listener known) {
      known.finish(accepted);
    }
  }

  /** A descriptor of any kind is being closed, perhaps while a thread still waits on it. */
  public static void closes(FileDescriptor fd) {
    Object owner = UNSAFE.getReferenceVolatile(fd, OWNER);
    if (owner instanceof Listener listener) {
      listener.close();
    } else if (owner instanceof Place place) {
      place.close();
    }
  }

  /** Called under the listener's accept lock. */
  private static Listener listener(FileDescriptor fd) {
    if (UNSAFE.getReferenceVolatile(fd, OWNER) instanceof Listener known) {
      return known;
    }
    Listener listener = new Listener();
    UNSAFE.putReferenceVolatile(fd, OWNER, listener);
    return listener;
  }

  /** Its fields are written under the listener's accept lock. */
  private static final class Listener implements Closeable, Runnable {
    private final Gate gate = new Gate(limit);

    /** What the kernel is being asked to fill in, or null if the last attempt was held back. */
    private @Nullable FileDescriptor connection;

    int admit(FileDescriptor next, boolean blocking) {
      boolean heldBack = blocking && gate.isFull();
      connection = heldBack ? null : next;
      return heldBack ? NONE_READY : Hooked.PASS;
    }

    /**
     * Returns false to have the JDK wait for the kernel, or act on a virtual thread's interrupt.
     */
    boolean await(long nanos) {
      Thread thread = Thread.currentThread();
      if (connection != null || (thread.isVirtual() && thread.isInterrupted())) {
        return false;
      }
      gate.await(nanos);
      return true;
    }

    void finish(boolean accepted) {
      if (accepted) {
        FileDescriptor fd = requireNonNull(connection);
        UNSAFE.putReferenceVolatile(fd, OWNER, new Place(COLLECTED.register(fd, this)));
        gate.take();
      }
      connection = null;
    }

    /** One of its connections was closed or collected. */
    @Override
    public void run() {
      gate.giveBack();
    }

    @Override
    public void close() {
      gate.close();
    }
  }

  /** An open connection's place, which is given back at most once. */
  private record Place(Cleaner.Cleanable giveBack) implements Closeable {
    @Override
    public void close() {
      giveBack.clean();
    }
  }
}
