package io.lazyloop.agent.diagnostics;

import io.lazyloop.agent.jdk.JdkClasses;
import io.lazyloop.internal.relief.Stall;
import java.util.List;
import java.util.Locale;

/** What a stalled thread was doing at one moment. */
record StallSample(Stall stall, String threadName, long threadId, List<StackTraceElement> stack) {
  private static final int MAX_FRAMES = 64;

  String kind() {
    return stall.name().toLowerCase(Locale.ROOT);
  }

  /** The innermost frame that the application can change, or else the innermost of all. */
  StackTraceElement site() {
    for (StackTraceElement frame : stack) {
      String module = frame.getModuleName();
      if (module == null
          || !(module.startsWith("java.")
              || module.startsWith("jdk.")
              || module.equals(StallSample.class.getModule().getName()))) {
        return frame;
      }
    }
    return stack.getFirst();
  }

  boolean readsStandardInput() {
    return stack.stream().anyMatch(frame -> frame.getClassName().equals(JdkClasses.STANDARD_INPUT));
  }

  /** The stack as an exception would print it, each line after a line break. */
  String stackText() {
    StringBuilder text = new StringBuilder();
    for (StackTraceElement frame : stack.subList(0, Math.min(MAX_FRAMES, stack.size()))) {
      text.append(System.lineSeparator()).append("\tat ").append(Text.oneLine(frame.toString()));
    }
    if (stack.size() > MAX_FRAMES) {
      text.append(System.lineSeparator()).append("\t... " + (stack.size() - MAX_FRAMES) + " more");
    }
    return text.toString();
  }
}
