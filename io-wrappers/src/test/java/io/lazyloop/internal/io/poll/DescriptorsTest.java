package io.lazyloop.internal.io.poll;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The table of descriptors against a map. */
class DescriptorsTest {
  /** Both sides of each boundary between pages and between groups. */
  private static final int[] NUMBERS = {
    0, 1, 4095, 4096, 4097, 8192, (1 << 22) - 1, 1 << 22, (1 << 22) + 4096, Integer.MAX_VALUE
  };

  private final Descriptors descriptors = new Descriptors();

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void eachUseOfANumberHasADescriptorAndAGenerationOfItsOwn(long seed) {
    Random random = new Random(seed);
    Map<Integer, Descriptor> open = new HashMap<>();
    Map<Integer, Integer> uses = new HashMap<>();
    for (int step = 0; step < 2_000; step++) {
      int fd = NUMBERS[random.nextInt(NUMBERS.length)];
      if (random.nextBoolean()) {
        Descriptor opened = descriptors.open(fd);
        if (open.putIfAbsent(fd, opened) == null) {
          assertThat(opened.generation).isEqualTo(uses.merge(fd, 1, Integer::sum) - 1);
        }
        assertThat(opened).isSameAs(open.get(fd));
        assertThat(opened.fd).isEqualTo(fd);
      } else {
        descriptors.forget(fd);
        open.remove(fd);
      }
      for (int number : NUMBERS) {
        assertThat(descriptors.find(number)).isSameAs(open.get(number));
      }
    }
  }

  @Test
  void theNumberOfAClosedFileNamesNothing() {
    Descriptor last = descriptors.open(Integer.MAX_VALUE);
    descriptors.forget(-1);
    assertThat(descriptors.find(-1)).isNull();
    assertThat(last.closed).isFalse();
  }
}
