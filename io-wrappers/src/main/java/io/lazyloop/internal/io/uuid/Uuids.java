package io.lazyloop.internal.io.uuid;

import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.RandomBytes;
import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.loop.Carrier;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/**
 * The random bytes of {@code UUID.randomUUID()}, without the JVM-wide lock. Where the JDK would
 * read the kernel's generator through a device, each platform thread asks that generator itself.
 */
public final class Uuids {
  private static final ThreadLocal<RandomBytes> OF_PLATFORM_THREAD = new ThreadLocal<>();

  /** Any thread may write this. UUID never changes its generator, so all write the same value. */
  private static @Nullable Boolean isKernelGenerator;

  private Uuids() {}

  /** Fills the array, unless the user has configured another provider or source. */
  @SuppressWarnings("ReferenceEquality")
  public static boolean fill(SecureRandom generator, byte[] bytes) {
    if (!isKernelGenerator(generator)) {
      return false;
    }
    if (Carrier.ofGreenThread() != null) {
      try (CarrierBuffers buffers = CarrierBuffers.borrow()) {
        return buffers.random.fill(bytes);
      }
    }
    if (Jdk.platformThread() != Thread.currentThread()) {
      return false;
    }
    RandomBytes random = OF_PLATFORM_THREAD.get();
    if (random == null) {
      random = new RandomBytes();
      OF_PLATFORM_THREAD.set(random);
    }
    return random.fill(bytes);
  }

  /**
   * NativePRNG is the default only while the source of randomness is one of the kernel's devices.
   */
  private static boolean isKernelGenerator(SecureRandom generator) {
    Boolean known = isKernelGenerator;
    if (known == null) {
      known =
          generator.getAlgorithm().equals("NativePRNG")
              && generator.getProvider().getClass().getModule().equals(Object.class.getModule());
      isKernelGenerator = known;
    }
    return known;
  }
}
