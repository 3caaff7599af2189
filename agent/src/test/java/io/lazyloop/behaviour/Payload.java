package io.lazyloop.behaviour;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Seeded bytes, in which a loss, a repeat or a swap shows. */
final class Payload {
  private Payload() {}

  static byte[] of(long seed, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  /** Like an equality assertion, without megabytes in its message. */
  static void check(byte[] actual, byte[] expected) {
    int at = Arrays.mismatch(actual, expected);
    if (at >= 0) {
      throw new AssertionError(
          "got %d bytes for %d, and they differ at %d"
              .formatted(actual.length, expected.length, at));
    }
  }

  /** The bytes before the buffer's position. */
  static byte[] filledPart(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.position()];
    buffer.get(0, bytes);
    return bytes;
  }
}
