package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One run of wrk against a server, and what it cost that server's process. */
record WrkRun(double perSecond, double cpuMicros, double p50Millis, double p99Millis, long errors) {
  private static final String MARK = "figures ";

  /** With only this function defined, wrk runs no Lua for a request. */
  private static final String SCRIPT =
      """
      function done(all, latency)
        local e = all.errors
        print(string.format("figures %d %d %d %d %d", all.requests, all.duration,
          latency:percentile(50), latency:percentile(99),
          e.connect + e.read + e.write + e.status + e.timeout))
      end
      """;

  static WrkRun apply(Rig rig, Server server, String path, int connections, int seconds)
      throws IOException {
    Path script = Files.writeString(rig.folder().resolve("figures.lua"), SCRIPT);
    List<String> wrk =
        List.of(
            "wrk",
            "-t1",
            "-c" + connections,
            "-d" + seconds,
            "--timeout=5",
            "-s" + script,
            server.uri(path).toString());
    Duration before = server.cpuTime();
    String output = rig.run(ChildProcess.of(wrk), "");
    Duration cpu = server.cpuTime().minus(before);
    String[] figures = output.substring(output.indexOf(MARK) + MARK.length()).trim().split(" ", -1);
    double requests = Double.parseDouble(figures[0]);
    return new WrkRun(
        requests / Double.parseDouble(figures[1]) * 1e6,
        cpu.toNanos() / 1e3 / requests,
        Double.parseDouble(figures[2]) / 1e3,
        Double.parseDouble(figures[3]) / 1e3,
        Long.parseLong(figures[4]));
  }
}
