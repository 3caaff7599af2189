package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.Provider;
import java.security.SecureRandomSpi;
import java.security.Security;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Random UUIDs stay random, unique and under the user's choice of provider. */
@Behaviour
@SuppressWarnings("ThreadPriorityCheck") // Yields are part of what is tested.
class UuidIT {
  @Test
  void noEightBytesAreHandedOutTwice() throws Exception {
    int threads = 200;
    int each = 250;
    Set<Long> halves = ConcurrentHashMap.newKeySet();
    AtomicIntegerArray ones = new AtomicIntegerArray(62);
    Task.Body draw =
        () -> {
          for (int i = 0; i < each; i++) {
            UUID uuid = UUID.randomUUID();
            if (uuid.version() != 4 || uuid.variant() != 2) {
              throw new AssertionError("not a random UUID: " + uuid);
            }
            halves.add(uuid.getMostSignificantBits());
            halves.add(uuid.getLeastSignificantBits());
            ones.addAndGet(i % 62, (int) (uuid.getLeastSignificantBits() >>> (i % 62)) & 1);
            if (i % 50 == 0) {
              Thread.yield();
            }
          }
        };
    Task.joinAll(
        IntStream.range(0, threads)
            .mapToObj(i -> i % 50 == 0 ? Task.goPlatform(draw) : Task.go(draw))
            .toList());
    assertThat(halves.size()).isEqualTo(2 * threads * each);
    // Each bit was sampled 800 or 1,000 times: these bounds are over ten deviations out.
    assertThat(IntStream.range(0, 62).map(ones::get)).allMatch(count -> count > 250 && count < 670);
  }

  @Test
  void aProviderThatTheUserPutFirstSuppliesTheBytes() throws Exception {
    assertThat(Run.inChildJvm(List.of(), WithProvider.class).succeeded())
        .isEqualTo("55555555-5555-4555-9555-555555555555");
  }

  static final class WithProvider extends Provider {
    private static final long serialVersionUID = 1;

    WithProvider() {
      super("Constant", "1", "the same byte every time");
      put("SecureRandom.Constant", Constant.class.getName());
    }

    public static void main(String[] arguments) throws Exception {
      Security.insertProviderAt(new WithProvider(), 1);
      System.out.print(Task.green(UUID::randomUUID).get());
    }
  }

  public static final class Constant extends SecureRandomSpi {
    private static final long serialVersionUID = 1;

    @Override
    protected void engineSetSeed(byte[] seed) {}

    @Override
    protected void engineNextBytes(byte[] bytes) {
      Arrays.fill(bytes, (byte) 0x55);
    }

    @Override
    protected byte[] engineGenerateSeed(int length) {
      return new byte[length];
    }
  }
}
