package io.lazyloop.samples.net;

import io.lazyloop.Lane;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.net.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Stays useful at any load. The scarce resource has a lane of its own, with a short queue and a
 * deadline, and the handler passes through it. What does not fit is refused at once.
 */
@Command(
    name = "overload-server",
    description = "Answers a GET with 200 after holding a slot, or promptly with 503.")
public final class OverloadServer implements Callable<Integer> {
  private static final Duration MAX_QUEUEING = Duration.ofMillis(100);

  @Mixin private final Listener listener = new Listener();

  @Option(names = "--slots", paramLabel = "N", description = "Requests at once (default: 4).")
  private int slots = 4;

  @Option(names = "--work-millis", paramLabel = "M", description = "Time in a slot (default: 20).")
  private int workMillis = 20;

  @Override
  public Integer call() throws InterruptedException {
    listener.require(slots > 0 && slots <= 100_000, "--slots must be from 1 to 100000");
    listener.require(workMillis >= 0, "--work-millis must not be negative");
    // Two places a slot keep the slots busy through uneven arrivals. More would only add delay.
    int places = 2 * slots;
    try (Lane work =
            Lane.builder("work").limit(slots).queueCapacity(places).deadline(MAX_QUEUEING).build();
        // Handlers keep their own slot while they wait, so some must be left to say 503.
        Lane handlers = Lane.builder("handlers").limit(slots + places + 1024).build()) {
      return listener.serve(
          Server.builder().lane(handlers), HttpRequest.serving(request -> answer(request, work)));
    }
  }

  private void answer(HttpRequest request, Lane work) throws IOException, InterruptedException {
    if (!request.method.equals("GET")) {
      request.reply("405 Method Not Allowed", "Allow: GET");
      return;
    }
    try (var _ = work.enter()) {
      Thread.sleep(workMillis);
    } catch (LaneRejectedException overloaded) {
      request.reply("503 Service Unavailable", "Retry-After: 1");
      return;
    }
    request.reply("200 OK");
  }
}
