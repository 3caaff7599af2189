package io.lazyloop.samples.net;

import io.lazyloop.net.Connection;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The smallest server: the handler runs when bytes arrive, and in between there is no thread. */
@Command(name = "echo-server", description = "Sends every byte back.")
public final class EchoServer implements Callable<Integer> {
  @Mixin private final Listener listener = new Listener();

  @Override
  public Integer call() throws InterruptedException {
    return listener.serve(EchoServer::echo);
  }

  private static void echo(Connection client) throws IOException {
    byte[] arrived = client.in().readNBytes(client.in().available());
    client.out().write(arrived);
  }
}
