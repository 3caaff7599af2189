package io.lazyloop.samples.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lazyloop.samples.Samples;
import io.lazyloop.samples.load.ChildProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A sample server in a JVM of its own, on a free loopback port. */
final class RunningSample implements AutoCloseable {
  private static final Pattern HISTOGRAM_ROW = Pattern.compile("\\d+: +(\\d+) +(\\d+) +(\\S+)");

  record Usage(long instances, long bytes) {}

  final Process process;
  final int port;
  private final Path errors = Files.createTempFile("sample", ".err");

  RunningSample(List<String> command) throws IOException {
    process = new ProcessBuilder(command).redirectError(errors.toFile()).start();
    String line = process.inputReader().readLine();
    if (line == null) {
      throw new IOException("The sample did not start: " + errors());
    }
    port = Integer.parseInt(line.substring(line.lastIndexOf(' ') + 1));
  }

  static RunningSample start(String... arguments) throws IOException {
    return new RunningSample(command(List.of("-XX:TieredStopAtLevel=1"), arguments));
  }

  static List<String> command(List<String> jvmOptions, String... arguments) {
    var command = new ArrayList<>(ChildProcess.java(jvmOptions, Samples.class, arguments));
    command.addAll(List.of("--port", "0"));
    return command;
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
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    Process histogram = new ProcessBuilder(jcmd, "" + process.pid(), "GC.class_histogram").start();
    String report = histogram.inputReader().readAllAsString();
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

  String errors() throws IOException {
    return Files.readString(errors);
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Files.delete(errors);
  }
}
