package io.lazyloop.internal.io.uuid;

import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.RandomBytes;
import io.lazyloop.internal.loop.Carrier;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/**
 * The random bytes of {@code UUID.randomUUID()}, without the JVM-wide lock. Where the JDK would
 * read the kernel's generator through a device, each platform thread fills a buffer of its own from
 * that generator.
 */
public final class Uuids {
  private static final ThreadLocal<RandomBytes> OF_PLATFORM_THREAD = new ThreadLocal<>();

  /** Any thread may write this. UUID never changes its generator, so all write the same value. */
  private static @Nullable Boolean isKernelGenerator;

  private Uuids() {}

  /** Fills the array, unless the user has configured another provider or source. */
  public static boolean fill(SecureRandom generator, byte[] bytes) {
    if (!isKernelGenerator(generator)) {
      return false;
    }
    if (Carrier.ofGreenThread() == null) {
      return !Thread.currentThread().isVirtual() && fillOnPlatformThread(bytes);
    }
    CarrierBuffers buffers = CarrierBuffers.ofCurrent();
    if (buffers.random.isShortOf(bytes.length)) {
      buffers.random.refill(buffers.syscalls);
    }
    return buffers.random.take(bytes);
  }

  private static boolean fillOnPlatformThread(byte[] bytes) {
    RandomBytes random = OF_PLATFORM_THREAD.get();
    if (random == null) {
      random = new RandomBytes();
      OF_PLATFORM_THREAD.set(random);
    }
    if (random.isShortOf(bytes.length)) {
      try (Syscalls syscalls = new Syscalls()) {
        random.refill(syscalls);
      }
    }
    return random.take(bytes);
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
