package io.lazyloop.samples.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lazyloop.samples.Samples;
import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.ChildProcess.Errors;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A sample server in a JVM of its own, on a free loopback port. */
final class RunningSample implements AutoCloseable {
  private static final Pattern HISTOGRAM_ROW = Pattern.compile("\\d+: +(\\d+) +(\\d+) +(\\S+)");

  record Usage(long instances, long bytes) {}

  final ChildProcess process;
  final int port;

  RunningSample(ChildProcess.Builder sample) throws IOException {
    process = sample.errors(Errors.SEPARATE).start();
    String line = process.readLine();
    port = Integer.parseInt(line.substring(line.lastIndexOf(' ') + 1));
  }

  static RunningSample start(String... arguments) throws IOException {
    return new RunningSample(command(List.of("-XX:TieredStopAtLevel=1"), arguments));
  }

  static ChildProcess.Builder command(List<String> jvmOptions, String... arguments) {
    Stream<String> all = Stream.concat(Stream.of(arguments), Stream.of("--port", "0"));
    return ChildJvm.answering(jvmOptions, Samples.class, all.toArray(String[]::new));
  }

  Socket connect() throws IOException {
    return new Socket(InetAddress.getLoopbackAddress(), port);
  }

  URI uri(String path) {
    return URI.create("http://127.0.0.1:" + port + path);
  }

  /** Sends text and the end of the stream, and returns all that comes back. */
  String exchange(String request) throws IOException {
    try (Socket socket = connect()) {
      socket.getOutputStream().write(request.getBytes(ISO_8859_1));
      socket.shutdownOutput();
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
  }

  String get(String target) throws IOException {
    return exchange("GET " + target + " HTTP/1.1\r\nHost: test\r\n\r\n");
  }

  /** What is reachable after a full collection, by class name. */
  Map<String, Usage> liveHeap() throws IOException {
    String report = process.jcmd("GC.class_histogram");
    Map<String, Usage> usage = new HashMap<>();
    for (Matcher row = HISTOGRAM_ROW.matcher(report); row.find(); ) {
      usage.merge(
          row.group(3),
          new Usage(Long.parseLong(row.group(1)), Long.parseLong(row.group(2))),
          (a, b) -> new Usage(a.instances + b.instances, a.bytes + b.bytes));
    }
    if (usage.isEmpty()) {
      throw new IOException("jcmd gave no histogram: " + report);
    }
    return usage;
  }

  String errors() {
    return process.errors();
  }

  @Override
  public void close() {
    process.close();
  }
}
