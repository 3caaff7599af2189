package io.lazyloop.samples.net;

import static java.util.Objects.requireNonNull;

import io.lazyloop.OffloadPool;
import io.lazyloop.events.Application;
import io.lazyloop.events.EventSystem;
import io.lazyloop.events.Session;
import io.lazyloop.net.Connection;
import io.lazyloop.net.Server;
import io.lazyloop.net.ServerBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Gives each connection a session of {@link ChecksumProtocol}. */
@Command(
    name = "session-server",
    description = "A line protocol built from events: OPEN NAME, HASH, STATS and QUIT.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class SessionServer implements Callable<Integer> {
  private static final int MAX_LINE_BYTES = 1024;

  @Mixin private final Listener listener = new Listener();

  @Option(
      names = "--root",
      required = true,
      paramLabel = "DIR",
      description = "The directory whose files clients may open.")
  private Path root;

  @Override
  public Integer call() throws InterruptedException {
    listener.require(Files.isDirectory(root), "--root is not a directory: " + root);
    try (OffloadPool disk = OffloadPool.io("disk").workers(8).build();
        OffloadPool cpu = OffloadPool.cpu("hash").build();
        EventSystem system = new EventSystem()) {
      system.put(ChecksumProtocol.ROOT, root.toAbsolutePath());
      Application checksums = ChecksumProtocol.install(system, disk, cpu);
      ServerBuilder settings =
          Server.builder().onOpen(client -> client.attach(checksums.newSession()));
      return listener.serve(settings, SessionServer::serveLine);
    }
  }

  private static void serveLine(Connection client) throws IOException, InterruptedException {
    String line = client.readLine(MAX_LINE_BYTES);
    if (line != null) {
      Session session = (Session) requireNonNull(client.attachment());
      ChecksumProtocol.Reply reply = ChecksumProtocol.answer(line, session);
      client.write(reply.text() + "\n");
      if (reply.isLast()) {
        client.close();
      }
    }
  }
}
