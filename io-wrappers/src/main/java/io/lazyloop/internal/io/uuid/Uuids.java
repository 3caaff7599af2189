package io.lazyloop.internal.io.uuid;

import io.lazyloop.bridge.Syscalls;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/**
 * The random bytes of {@code UUID.randomUUID()}, without the JVM-wide lock. Where the JDK would
 * read the kernel's generator through a device, each UUID asks that generator itself. No bytes are
 * kept for later, because every copy of a process snapshot would hand those out.
 */
public final class Uuids {
  /** Any thread may write this. UUID never changes its generator, so all write the same value. */
  private static @Nullable Boolean isKernelGenerator;

  private Uuids() {}

  /** Fills the array, unless the user has configured another provider or source. */
  public static boolean fill(SecureRandom generator, byte[] bytes) {
    if (!isKernelGenerator(generator)) {
      return false;
    }
    try (Syscalls syscalls = new Syscalls()) {
      return syscalls.random(bytes);
    }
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
