package io.lazyloop.samples;

import io.lazyloop.samples.demo.Demo;
import io.lazyloop.samples.metrics.Metrics;
import io.lazyloop.samples.net.EchoServer;
import io.lazyloop.samples.net.FileServer;
import io.lazyloop.samples.net.OverloadServer;
import io.lazyloop.samples.net.ProxyServer;
import io.lazyloop.samples.net.SessionServer;
import io.lazyloop.samples.portscan.PortScan;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code samples.jar}: one subcommand for each sample. */
@Command(
    name = "samples",
    description = "Sample programs for lazyloop.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    subcommands = {
      CommandLine.HelpCommand.class,
      Demo.class,
      EchoServer.class,
      FileServer.class,
      ProxyServer.class,
      OverloadServer.class,
      SessionServer.class,
      Metrics.class,
      PortScan.class
    })
public final class Samples {
  private Samples() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new Samples()).execute(args));
  }
}
