package io.lazyloop.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.Writer;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.TreeMap;

/** Has the C compiler compare Java's constants with the system's headers. */
final class CHeaders {
  private CHeaders() {}

  /** The numeric constants that a class shares with its package, by name. */
  static Map<String, Long> constantsOf(Class<?> type) throws ReflectiveOperationException {
    Map<String, Long> constants = new TreeMap<>();
    for (Field field : type.getDeclaredFields()) {
      int modifiers = field.getModifiers();
      if (Modifier.isStatic(modifiers)
          && !Modifier.isPrivate(modifiers)
          && field.trySetAccessible()
          && field.get(null) instanceof Number value) {
        constants.put(field.getName(), value.longValue());
      }
    }
    return constants;
  }

  /**
   * Checks each constant against the C expression of its name, or else the macro of its name. Skips
   * the test where the compiler or a header is missing.
   */
  static void check(String includes, Map<String, Long> constants, Map<String, String> expressions)
      throws InterruptedException {
    String prologue = "#define _GNU_SOURCE\n#include <stddef.h>\n" + includes;
    String missing = compile(prologue);
    assumeTrue(missing.isEmpty(), missing);
    assertThat(constants).isNotEmpty();
    assertThat(compile(prologue + "_Static_assert(0, \"canary\");\n")).contains("canary");
    StringBuilder source = new StringBuilder(prologue);
    constants.forEach(
        (name, value) ->
            source.append(
                "_Static_assert((int) (%s) == %d, \"%s\");\n"
                    .formatted(expressions.getOrDefault(name, name), value, name)));
    assertThat(compile(source.toString())).isEmpty();
  }

  /** The compiler's complaints, or nothing. */
  private static String compile(String source) throws InterruptedException {
    try {
      Process compiler =
          new ProcessBuilder("cc", "-w", "-fsyntax-only", "-xc", "-")
              .redirectErrorStream(true)
              .start();
      try (Writer in = compiler.outputWriter(UTF_8)) {
        in.write(source);
      }
      String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
      return compiler.waitFor() == 0 ? "" : "cc failed: " + output;
    } catch (IOException e) {
      return "no C compiler: " + e.getMessage();
    }
  }
}
