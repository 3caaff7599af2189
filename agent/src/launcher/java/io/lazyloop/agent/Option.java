package io.lazyloop.agent;

import java.util.Arrays;
import java.util.Locale;

/** The agent's options: each one's key, default and valid values. */
enum Option {
  ENABLED("true", "true or false"),
  STRICT("false", "true or false"),
  LOOPS("auto", "auto, or a number from 1 to 1024"),
  STALL("2ms", "a time from 100us to 10s, with the unit us, ms or s"),
  STALL_REPORT("auto", "auto, off, or a time from 10ms to 3600s, with the unit ms or s"),
  BACKEND("auto", "auto, io_uring, epoll, kqueue or jdk"),
  THREADS("off", "off, all, or packages and exclusions as in com.acme:org.shop:-com.acme.jni"),
  IO_THREADS("auto", "auto or platform"),
  MAX_CONNECTIONS("off", "off, or a number from 1 to 2147483647"),
  NEWER_JDK("stock", "stock or try"),
  LOG_START("false", "true or false");

  final String key = name().toLowerCase(Locale.ROOT).replace('_', '-');
  final String byDefault;
  private final String choices;

  Option(String byDefault, String choices) {
    this.byDefault = byDefault;
    this.choices = choices;
  }

  /** The value in the form that the engine reads: keywords in lower case, times as nanoseconds. */
  String parse(String text, String source) {
    String value = text.trim().toLowerCase(Locale.ROOT);
    String parsed = "";
    switch (this) {
      case ENABLED:
      case STRICT:
      case LOG_START:
        parsed = oneOf(value, "true", "false");
        break;
      case NEWER_JDK:
        parsed = oneOf(value, "stock", "try");
        break;
      case LOOPS:
        parsed = value.equals("auto") ? value : within(number(value), 1, 1024);
        break;
      case STALL:
        parsed = within(nanos(value), 100_000, 10_000_000_000L);
        break;
      case STALL_REPORT:
        parsed =
            value.equals("auto") || value.equals("off")
                ? value
                : within(nanos(value), 10_000_000, 3_600_000_000_000L);
        break;
      case THREADS:
        parsed = value.equals("off") ? value : ThreadPatterns.parse(text);
        break;
      case IO_THREADS:
        parsed = oneOf(value, "auto", "platform");
        break;
      case MAX_CONNECTIONS:
        parsed = value.equals("off") ? value : within(number(value), 1, Integer.MAX_VALUE);
        break;
      case BACKEND:
        parsed = oneOf(value, "auto", "io_uring", "epoll", "kqueue", "jdk");
        break;
    }
    if (parsed.isEmpty()) {
      throw new IllegalArgumentException(
          "bad value '"
              + Options.oneLine(text)
              + "' for "
              + key
              + " in "
              + source
              + ": use "
              + choices);
    }
    return parsed;
  }

  private static String oneOf(String value, String... allowed) {
    return Arrays.asList(allowed).contains(value) ? value : "";
  }

  private static String within(long value, long least, long most) {
    return value >= least && value <= most ? Long.toString(value) : "";
  }

  private static long nanos(String value) {
    if (value.endsWith("us") || value.endsWith("ms")) {
      return number(value.substring(0, value.length() - 2))
          * (value.endsWith("us") ? 1_000 : 1_000_000);
    }
    return value.endsWith("s")
        ? number(value.substring(0, value.length() - 1)) * 1_000_000_000
        : -1;
  }

  private static long number(String value) {
    try {
      return Integer.parseInt(value.trim());
    } catch (NumberFormatException notOne) {
      return -1;
    }
  }
}
