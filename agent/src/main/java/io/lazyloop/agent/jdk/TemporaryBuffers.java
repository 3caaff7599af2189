package io.lazyloop.agent.jdk;

import io.lazyloop.internal.loop.Carrier;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import sun.nio.ch.Util;

/**
 * The handlers for the JDK's cache of native buffers. The JDK keeps one cache for each carrier, and
 * assumes that no thread unmounts while it holds a buffer.
 */
public final class TemporaryBuffers {
  private TemporaryBuffers() {}

  /**
   * Whether a buffer must be freed rather than cached. Many threads can each hold one across an
   * unmount, and if all were cached, each carrier would come to keep a thousand.
   */
  public static boolean mustFree() {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier == null || !carrier.resumedInCall) {
      return false;
    }
    carrier.resumedInCall = false;
    return true;
  }

  /**
   * A buffer for direct I/O. JDK 25.0.3 leaks each cached buffer that it finds misaligned, until it
   * caches an aligned one by chance; here that one would be freed again, and the leak would never
   * stop.
   */
  public static @Nullable ByteBuffer aligned(int size, int alignment) {
    if (Carrier.ofGreenThread() == null) {
      return null;
    }
    ByteBuffer roomy = Util.getTemporaryDirectBuffer(size + alignment - 1);
    return roomy.alignedSlice(alignment);
  }
}
