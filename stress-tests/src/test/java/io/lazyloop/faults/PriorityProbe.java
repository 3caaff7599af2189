package io.lazyloop.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** Has three threads compute on one loop, and prints whether the agent lowers the third. */
final class PriorityProbe {
  private static volatile boolean over;

  private PriorityProbe() {}

  public static void main(String[] arguments) throws Exception {
    compute();
    compute();
    Path third = compute();
    String usual = nice(Path.of("/proc/self"));
    // Nothing shows that the agent has given up, so this waits far longer than it needs.
    for (int look = 0; look < 200 && nice(third).equals(usual); look++) {
      Thread.sleep(10);
    }
    String priority = nice(third).equals(usual) ? "usual" : "lowered";
    System.out.print(priority + ", " + ProcessHandle.current().children().count() + " children");
    over = true;
  }

  private static Path compute() {
    CompletableFuture<Path> carrier = new CompletableFuture<>();
    Thread.startVirtualThread(
        () -> {
          try {
            carrier.complete(Path.of("/proc/thread-self").toRealPath());
          } catch (IOException failed) {
            carrier.completeExceptionally(failed);
          }
          while (!over) {
            Thread.onSpinWait();
          }
        });
    return carrier.join();
  }

  private static String nice(Path thread) throws IOException {
    String line = Files.readString(thread.resolve("stat"));
    return line.substring(line.lastIndexOf(')') + 2).split(" ", -1)[16];
  }
}
