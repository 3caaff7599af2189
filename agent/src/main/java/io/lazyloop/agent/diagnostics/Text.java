package io.lazyloop.agent.diagnostics;

/** Makes an application's names safe to print. */
public final class Text {
  private Text() {}

  /** Keeps a name from adding lines, or terminal controls, to what surrounds it. */
  public static String oneLine(String name) {
    return name.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ");
  }
}
