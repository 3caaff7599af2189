package io.lazyloop.faults;

import java.nio.ByteBuffer;
import java.util.SplittableRandom;

/** What a client asks for: the server checks a payload and answers with another. */
record Request(long seed, int length) {
  static final int HEADER_BYTES = 16;

  /** Mostly small, now and then more than a connection holds. */
  static Request random(SplittableRandom random) {
    return new Request(
        random.nextLong(), 1 + random.nextInt(random.nextInt(50) == 0 ? 400_000 : 300));
  }

  static Request parse(byte[] header) {
    ByteBuffer fields = ByteBuffer.wrap(header);
    Request request = new Request(fields.getLong(), fields.getInt());
    if (fields.getInt() != request.hashCode()) {
      throw new AssertionError("a header is corrupt");
    }
    return request;
  }

  byte[] headerAndPayload() {
    return ByteBuffer.allocate(HEADER_BYTES + length)
        .putLong(seed)
        .putInt(length)
        .putInt(hashCode())
        .put(payload())
        .array();
  }

  byte[] payload() {
    return Wire.payload(seed, length);
  }

  byte[] reply() {
    return Wire.payload(~seed, length);
  }
}
