package io.lazyloop.samples.portscan;

import java.io.Console;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Shows progress on standard error: in place on a terminal, otherwise a line every ten seconds. */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 30;

  private final long total;
  private final LongSupplier probed;
  private final LongSupplier open;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  @SuppressWarnings("SystemConsoleNull") // Since JDK 25 it is null again without a terminal.
  ProgressBar(long total, LongSupplier probed, LongSupplier open) {
    this.total = total;
    this.probed = probed;
    this.open = open;
    Console console = System.console();
    boolean inPlace = console != null && console.isTerminal();
    long millis = inPlace ? 200 : 10_000;
    var _ =
        timer.scheduleAtFixedRate(
            () -> draw(inPlace ? "\r" : "\n"), 0, millis, TimeUnit.MILLISECONDS);
  }

  private void draw(String ending) {
    long done = probed.getAsLong();
    double share = (double) done / total;
    int filled = (int) (share * WIDTH);
    String bar = "#".repeat(filled) + "-".repeat(WIDTH - filled);
    System.err.print(
        "[%s] %3d%% %d/%d probed, %d open%s"
            .formatted(bar, (int) (share * 100), done, total, open.getAsLong(), ending));
  }

  @Override
  public void close() {
    timer.close();
    draw("\n");
  }
}
