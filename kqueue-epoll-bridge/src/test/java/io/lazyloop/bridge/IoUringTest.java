package io.lazyloop.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.Prerequisites;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class IoUringTest extends KernelFixture {
  private IoUring ring;

  @BeforeEach
  void openRing() {
    try {
      ring = IoUring.open(4);
    } catch (UnsupportedOperationException refused) {
      Prerequisites.require(false, refused.getMessage());
    }
  }

  @AfterEach
  void closeRing() {
    if (ring != null) {
      ring.close();
    }
  }

  @Test
  void filesAreReadAtAPosition() throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.WRITE)) {
      channel.write(StandardCharsets.UTF_8.encode("far"), 1L << 32);
    }
    ring.read(file, buffer, 16, 1L << 32, -1);
    assertThat(await(1)).isEqualTo(Map.of(-1, 3));
    assertThat(text(3)).isEqualTo("far");
    ring.read(-1, buffer, 1, 0, 4);
    assertThat(await(1)).isEqualTo(Map.of(4, -EBADF));
    assertThat(syscalls.position(file)).isZero();
  }

  @Test
  void withdrawnRequestsNeverRunHoweverOftenTheRingWrapsAround() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      Map<Integer, Integer> expected = new HashMap<>();
      int count = 1 + random.nextInt(ring.capacity());
      for (int index = 0; index < count; index++) {
        int position = random.nextInt(11);
        ring.read(file, buffer + 16L * index, 16, position, 10 * round + index);
        expected.put(10 * round + index, 10 - position);
      }
      if (random.nextBoolean()) {
        assertThat(ring.withdraw()).isEqualTo(10 * round + count - 1);
        expected.remove(10 * round + count - 1);
      }
      assertThat(ring.unsubmitted()).isEqualTo(expected.size());
      assertThat(await(expected.size())).isEqualTo(expected);
    }
  }

  private Map<Integer, Integer> await(int count) {
    Map<Integer, Integer> results = new HashMap<>();
    while (results.size() < count) {
      ring.submit(1);
      results.putAll(completions());
    }
    return results;
  }

  private Map<Integer, Integer> completions() {
    Map<Integer, Integer> results = new HashMap<>();
    while (ring.next()) {
      assertThat(results.put(ring.tag(), ring.result())).isNull();
    }
    return results;
  }
}
