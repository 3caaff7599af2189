package io.lazyloop.agent.tool;

import java.io.Console;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where pages go: redrawn in place on a terminal, and anywhere else one after another. */
final class Screen implements AutoCloseable {
  /**
   * Switches to the alternate screen, hides the cursor and cuts off long lines. The next undoes it.
   */
  private static final String ENTER = "\033[?1049h\033[?25l\033[?7l";

  private static final String LEAVE = "\033[?7h\033[?25h\033[?1049l";
  private static final String HOME = "\033[H";
  private static final String CLEAR_LINE = "\033[2K";
  private static final String CLEAR_BELOW = "\033[J";
  private static final Pattern STTY_SIZE = Pattern.compile("([1-9][0-9]{0,3}) ([1-9][0-9]{0,3})");
  private static final Size USUAL_SIZE = new Size(24, 80);

  private record Size(int rows, int columns) {}

  private final boolean live;

  /** Set by the main thread; cleared by it or by the shutdown hook, whichever is first. */
  private final AtomicBoolean entered = new AtomicBoolean();

  Screen(boolean wantsLive) {
    live = wantsLive && isTerminal() && !"dumb".equals(System.getenv("TERM"));
    if (live) {
      Runtime.getRuntime().addShutdownHook(new Thread(this::close));
      entered.set(true);
      System.out.print(ENTER + HOME + "Measuring...");
      System.out.flush();
    }
  }

  @SuppressWarnings("SystemConsoleNull") // on JDK 25 it is null again where there is no terminal
  private static boolean isTerminal() {
    Console console = System.console();
    return console != null && console.isTerminal();
  }

  void show(Page page) {
    if (!live) {
      page.lines(Integer.MAX_VALUE).forEach(System.out::println);
      System.out.println();
      return;
    }
    Size size = size();
    StringBuilder frame = new StringBuilder(HOME);
    for (String line : page.lines(size.rows() - 1)) {
      frame
          .append(CLEAR_LINE)
          .append(line, 0, Math.min(line.length(), size.columns()))
          .append('\n');
    }
    if (entered.get()) {
      System.out.print(frame.append(CLEAR_BELOW));
      System.out.flush();
    }
  }

  /**
   * Asks for the terminal's size anew each time, as a window may be resized. Java has no call for
   * it.
   */
  private static Size size() {
    try {
      Process stty = new ProcessBuilder("stty", "size").redirectInput(Redirect.INHERIT).start();
      Matcher size = STTY_SIZE.matcher(stty.inputReader().readAllAsString().strip());
      return size.matches()
          ? new Size(Integer.parseInt(size.group(1)), Integer.parseInt(size.group(2)))
          : USUAL_SIZE;
    } catch (IOException noStty) {
      return USUAL_SIZE;
    }
  }

  @Override
  public void close() {
    if (entered.getAndSet(false)) {
      System.out.print(LEAVE);
      System.out.flush();
    }
  }
}
