package io.lazyloop.samples.portscan;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** The command line of the port scanner. Every input is checked before anything is scanned. */
@Command(name = "portscan", description = "Lists the open TCP ports of your own network.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class PortScan implements Callable<Integer> {
  @Option(
      names = "--cidrs",
      required = true,
      paramLabel = "FILE",
      description = "An address or CIDR range on each line; # starts a comment.")
  private Path cidrs;

  @Option(
      names = "--ports",
      required = true,
      paramLabel = "LIST",
      description = "Such as 22,80,8000-8010.")
  private String portList;

  @Option(
      names = "--log",
      required = true,
      paramLabel = "OUT",
      description = "Replaced by a line IP HOSTNAME PORT for each open port.")
  private Path log;

  @Option(names = "--timeout-millis", description = "How long a port may take (default: 1000).")
  private int timeoutMillis = 1000;

  @Option(names = "--dry-run", description = "Print the ranges; scan and write nothing.")
  private boolean dryRun;

  @Override
  public Integer call() throws InterruptedException {
    try {
      if (timeoutMillis < 1) {
        throw new IllegalArgumentException("--timeout-millis must be positive");
      }
      int[] ports = PortList.parse(portList);
      List<AddressRange> ranges = AddressRange.read(cidrs);
      if (dryRun) {
        ranges.forEach(System.out::println);
        return ExitCode.OK;
      }
      if (Files.exists(log) && Files.isSameFile(log, cidrs)) {
        throw new IllegalArgumentException("--log would replace the --cidrs file");
      }
      try (Writer out = Files.newBufferedWriter(log)) {
        return run(ranges, ports, out);
      }
    } catch (IllegalArgumentException badInput) {
      System.err.println("portscan: " + badInput.getMessage());
      return ExitCode.USAGE;
    } catch (IOException failure) {
      System.err.println("portscan: " + failure);
      return ExitCode.SOFTWARE;
    }
  }

  private int run(List<AddressRange> ranges, int[] ports, Writer out)
      throws IOException, InterruptedException {
    var scan = new Scan(ports, Duration.ofMillis(timeoutMillis), out);
    var drained = new CompletableFuture<Boolean>();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  scan.stop();
                  drained.join();
                }));
    long total = ranges.stream().mapToLong(AddressRange::size).sum() * ports.length;
    try (var _ = new ProgressBar(total, scan::probed, scan::open)) {
      scan.run(ranges);
    } finally {
      drained.complete(true);
    }
    return ExitCode.OK;
  }
}
