package io.lazyloop.frameworks.harness;

import java.util.Locale;

/** The loads that a server is measured under, in the order in which they run. */
enum Pressure {
  /** Each client sends a request as soon as its last is answered. This finds the peak rate. */
  FLAT("flat out"),
  /** An even 60% of the first peer's peak rate. */
  BUSY("at 60%"),
  /** An even {@link Target#lightRate}. */
  LIGHT("light"),
  /** Quick requests among a few slow ones, all at random. */
  MIXED("mixed"),
  /** Flat out, on a JVM that has just started. */
  FRESH("fresh");

  final String title;

  Pressure(String title) {
    this.title = title;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
