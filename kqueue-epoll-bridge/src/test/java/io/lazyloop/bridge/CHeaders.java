package io.lazyloop.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Outcome;
import io.lazyloop.testkit.Prerequisites;
import java.io.IOException;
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
   * Checks each constant against the C expression of its name, or else the macro of its name. The
   * compiler and the headers are {@link Prerequisites}.
   */
  static void check(String includes, Map<String, Long> constants, Map<String, String> expressions) {
    String prologue = "#define _GNU_SOURCE\n#include <stddef.h>\n" + includes;
    String missing = compile(prologue);
    Prerequisites.require(missing.isEmpty(), missing);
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

  static boolean has(String header) {
    return compile("#include <sys/types.h>\n#include <" + header + ">\n").isEmpty();
  }

  /** The compiler's complaints, or nothing. */
  private static String compile(String source) {
    try {
      Outcome cc = ChildProcess.of("cc", "-w", "-fsyntax-only", "-xc", "-").start().finish(source);
      return cc.status() == 0 ? "" : "cc failed: " + cc.output();
    } catch (IOException e) {
      return "no C compiler: " + e.getMessage();
    }
  }
}
