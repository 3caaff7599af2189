package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.ChildProcess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Loads a server flat out: each connection sends a request as soon as the last is answered. */
final class Wrk {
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

  private Wrk() {}

  static Answers run(Rig rig, URI uri, int connections, int seconds) throws IOException {
    Path script = Files.writeString(Files.createTempFile(rig.folder(), "figures", ".lua"), SCRIPT);
    List<String> wrk =
        List.of(
            "wrk",
            "-t1",
            "-c" + connections,
            "-d" + seconds,
            "--timeout=5",
            "-s" + script,
            uri.toString());
    String output = rig.run(ChildProcess.of(wrk), "");
    String[] figures = output.substring(output.indexOf(MARK) + MARK.length()).trim().split(" ", -1);
    long requests = Long.parseLong(figures[0]);
    return new Answers(
        requests,
        requests / Double.parseDouble(figures[1]) * 1e6,
        Double.parseDouble(figures[2]) / 1e3,
        Double.parseDouble(figures[3]) / 1e3,
        0,
        Long.parseLong(figures[4]));
  }
}
