package io.lazyloop.internal.io.poll;

import static io.lazyloop.internal.io.JdkIo.JDK;
import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.IoUring;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.loop.Loop;
import org.jspecify.annotations.Nullable;

/**
 * The receives of the readers that one poll found ready, each for exactly what its reader asked.
 */
final class ReceiveBatch extends SocketBatch {
  private final @Nullable Descriptor[] readers;
  private final long[] addresses;
  private int count;

  ReceiveBatch(IoUring ring) {
    super(ring, 16 * CarrierBuffers.BUFFER_BYTES);
    readers = new Descriptor[ring.capacity()];
    addresses = new long[ring.capacity()];
  }

  /** Takes a descriptor whose offered buffer the caller has claimed. */
  void add(Descriptor reader, Loop loop) {
    int length = reader.offeredLength;
    if (!hasRoom(count, length)) {
      flush(loop);
    }
    long address = reader.offeredBase == null ? reader.offeredOffset : reserve(length);
    ring.receive(reader.fd, address, length, count);
    addresses[count] = address;
    readers[count++] = reader;
  }

  void flush(Loop loop) {
    submit(count, loop);
    count = 0;
  }

  @Override
  void finish(int tag, int result, Loop loop) {
    Descriptor reader = requireNonNull(readers[tag]);
    readers[tag] = null;
    if (result > 0 && reader.offeredBase != null) {
      JDK.copyOut(addresses[tag], reader.offeredBase, reader.offeredOffset, result);
    }
    reader.received = result;
    reader.reading.received();
    loop.add(reader.reading);
  }
}
