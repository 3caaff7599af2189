package io.lazyloop.internal.io.poll;

import static io.lazyloop.internal.io.JdkIo.JDK;
import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.IoUring;
import io.lazyloop.internal.loop.Loop;
import org.jspecify.annotations.Nullable;

/** The sends that the threads of one turn leave behind. */
public final class SendBatch extends SocketBatch {

  private final @Nullable PendingSend[] sends;
  private final int[] sockets;
  private final long[] addresses;
  private final int[] lengths;
  private int count;

  SendBatch(IoUring ring) {
    super(ring, 64 * MAX_BYTES);
    sends = new PendingSend[ring.capacity()];
    sockets = new int[ring.capacity()];
    addresses = new long[ring.capacity()];
    lengths = new int[ring.capacity()];
  }

  /**
   * Copies the bytes in, if there is room. Runs on the writer's stack, so the count is written
   * last.
   */
  public boolean add(PendingSend send, int socket, @Nullable Object base, long offset, int length) {
    if (!hasRoom(count, length)) {
      return false;
    }
    long address = reserve(length);
    JDK.copyIn(base, offset, address, length);
    send.leave();
    sends[count] = send;
    sockets[count] = socket;
    addresses[count] = address;
    lengths[count] = length;
    count++;
    return true;
  }

  void flush(Loop loop) {
    int taken = 0;
    for (int tag = 0; tag < count; tag++) {
      if (requireNonNull(sends[tag]).take()) {
        ring.send(sockets[tag], addresses[tag], lengths[tag], tag);
        taken++;
      } else {
        sends[tag] = null;
      }
    }
    count = 0;
    submit(taken, loop);
  }

  @Override
  void finish(int tag, int result, Loop loop) {
    PendingSend send = requireNonNull(sends[tag]);
    sends[tag] = null;
    send.result = result;
    send.completeOn(loop);
  }
}
