package io.lazyloop.internal.io;

import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What I/O needs from the JDK's internals, which only the agent knows. Bytes are named by a base
 * and an offset: an array and an offset into that object, or null and a native address.
 */
public interface JdkIo {
  /** The agent's implementation. It is a constant, so the compiler inlines the calls. */
  JdkIo JDK = Io.installedJdk();

  /** The descriptor's number, or -1 once it is closed. */
  int number(FileDescriptor fd);

  /** The offset of an element of any byte array. */
  long arrayOffset(int index);

  @Nullable Object bufferBase(ByteBuffer buffer);

  /** The offset of the buffer's byte 0. */
  long bufferOffset(ByteBuffer buffer);

  /** Whether an arena could free the buffer's memory, or confine it to one thread. */
  boolean hasArena(ByteBuffer buffer);

  /** Copies from native memory. */
  void copyOut(long address, @Nullable Object base, long offset, int length);

  /** Copies to native memory. */
  void copyIn(@Nullable Object base, long offset, long address, int length);

  /** Keeps the calling virtual thread on its carrier until the matching {@link #unpin}. */
  void pin();

  void unpin();

  /** The exception by which the JDK's sockets recognise a reset connection. */
  IOException connectionReset();

  /** The calling thread's status, read past any code that another agent has put in the way. */
  boolean isInterrupted();
}
