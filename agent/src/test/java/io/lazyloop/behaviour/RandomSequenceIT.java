package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * Seeded sequences, many at once, give the same transcript here as in a stock JVM. On stock that
 * shows that the transcripts do not depend on timing. {@code -Dbehaviour.seed} picks other ones.
 */
@Behaviour
@EnabledOnOs(OS.LINUX)
class RandomSequenceIT {
  private static final long FIRST_SEED = Long.getLong("behaviour.seed", 1);
  private static final int FILE_SEQUENCES = 12;
  private static final int SOCKET_SEQUENCES = 48;

  @Test
  void filesAndSocketsDoWhatTheyDoOnStock() throws Exception {
    List<String> flags =
        List.of(
            "-Dbehaviour.seed=" + FIRST_SEED, "-Dbehaviour.platform=" + Run.ON_PLATFORM_THREADS);
    List<String> stock = ChildJvm.run(flags, RandomSequenceIT.class).succeeded().lines().toList();
    List<String> here = transcripts().lines().toList();
    for (int line = 0; line < Math.min(stock.size(), here.size()); line++) {
      if (!here.get(line).equals(stock.get(line))) {
        assertThat(here.get(line))
            .as("after%n%s%n", String.join("\n", stock.subList(Math.max(0, line - 10), line)))
            .isEqualTo(stock.get(line));
      }
    }
    assertThat(here.size()).isEqualTo(stock.size());
    assertThat(stock)
        .as("the sequences reach the failures")
        .anyMatch(line -> line.contains("Connection reset"))
        .anyMatch(line -> line.contains("ClosedByInterruptException"));
  }

  public static void main(String[] arguments) throws Exception {
    System.out.print(transcripts());
  }

  private static String transcripts() throws Exception {
    String[] transcripts = new String[FILE_SEQUENCES + SOCKET_SEQUENCES];
    Task.inParallel(
        transcripts.length,
        number -> {
          long seed = FIRST_SEED + number;
          transcripts[number] =
              number < FILE_SEQUENCES ? FileSequence.run(seed) : SocketSequence.run(seed);
        });
    return String.join("", transcripts);
  }
}
