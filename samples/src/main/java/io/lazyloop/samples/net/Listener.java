package io.lazyloop.samples.net;

import io.lazyloop.net.Server;
import io.lazyloop.net.ServerBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What the sample servers share: where they listen, and running until the JVM is told to stop. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Listener {
  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(names = "--port", description = "Port to listen on, 0 for any (default: 8080).")
  private int port = 8080;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description = "Address to listen on (default: loopback).")
  private InetAddress bind = InetAddress.getLoopbackAddress();

  int serve(Server.Handler handler) throws InterruptedException {
    return serve(Server.builder(), handler);
  }

  /** Returns the exit code. */
  int serve(ServerBuilder settings, Server.Handler handler) throws InterruptedException {
    require(port >= 0 && port <= 65535, "--port must be from 0 to 65535");
    Server server;
    try {
      server = settings.start(new InetSocketAddress(bind, port), handler);
    } catch (IOException failure) {
      System.err.printf(
          "Cannot listen on %s port %d: %s%n", bind.getHostAddress(), port, failure.getMessage());
      return 1;
    }
    Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    System.out.println(
        "Listening on " + bind.getHostAddress() + " port " + server.address().getPort());
    server.awaitTermination();
    return 0;
  }

  void require(boolean valid, String problem) {
    if (!valid) {
      throw new ParameterException(command.commandLine(), problem);
    }
  }
}
