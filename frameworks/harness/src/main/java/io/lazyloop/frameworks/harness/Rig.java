package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Named servers and their scratch folder. Closing it ends them, the youngest first. */
final class Rig implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(2);

  private final Path folder;

  /** Guarded by this, as a shutdown hook or a test's timeout may close the rig. */
  private final SequencedMap<String, Server> servers = new LinkedHashMap<>();

  Rig() throws IOException {
    // Others may pass through: started by root, PostgreSQL runs as another user.
    this(
        Files.setPosixFilePermissions(
            Files.createTempDirectory("lazyloop-frameworks"),
            PosixFilePermissions.fromString("rwx--x--x")));
  }

  private Rig(Path folder) {
    this.folder = folder;
  }

  Path folder() {
    return folder;
  }

  synchronized Server server(String name) {
    Server server = servers.get(name);
    if (server == null) {
      throw new IllegalStateException("no server '" + name + "' runs, only " + servers.keySet());
    }
    return server;
  }

  /** Starts a server and waits for output that matches {@code ready}, whose group is the port. */
  Server start(String name, ChildProcess.Builder program, String ready)
      throws IOException, InterruptedException {
    Path log = Files.createTempFile(folder, "output", ".log");
    ProcessHandle process = confine(program).in(folder).outputTo(log).start().handle();
    synchronized (this) {
      servers.put(name, new Server(process, 0, log));
    }
    Pattern pattern = Pattern.compile(ready, Pattern.DOTALL);
    long start = System.nanoTime();
    while (process.isAlive() && System.nanoTime() - start < START_LIMIT.toNanos()) {
      Matcher found = pattern.matcher(Files.readString(log));
      if (found.find()) {
        Server server = new Server(process, Integer.parseInt(found.group(1)), log);
        synchronized (this) {
          servers.put(name, server);
        }
        return server;
      }
      Thread.sleep(20);
    }
    throw new IOException(
        name + " did not start: " + program.command() + "\n" + Files.readString(log));
  }

  /** Runs a program to its end, and returns its output. */
  String run(ChildProcess.Builder program, String input) throws IOException {
    return runIn(folder, START_LIMIT, program, input);
  }

  String runIn(Path where, Duration limit, ChildProcess.Builder program, String input)
      throws IOException {
    return confine(program).in(where).patience(limit).start().finish(input).succeeded();
  }

  private static ChildProcess.Builder confine(ChildProcess.Builder program) {
    // The caller's settings could add an agent, point at another database or turn on an exporter.
    return program.withoutVariables("(?!(PATH|TMPDIR)$).*");
  }

  /** Writes down the servers, so that they can outlive this JVM. */
  synchronized void save(Path file) throws IOException {
    List<String> lines = new ArrayList<>(List.of(folder.toString()));
    for (Map.Entry<String, Server> entry : servers.entrySet()) {
      Server server = entry.getValue();
      lines.add(
          String.join(
              "\t",
              entry.getKey(),
              Long.toString(server.process().pid()),
              birthOf(server.process()),
              Integer.toString(server.port()),
              server.log().toString()));
    }
    Files.write(file, lines);
  }

  /** The servers that {@link #save} wrote down, as far as they still run. */
  static Rig load(Path file) throws IOException {
    List<String> lines = Files.readAllLines(file);
    Rig rig = new Rig(Path.of(lines.getFirst()));
    for (String line : lines.subList(1, lines.size())) {
      String[] fields = line.split("\t", -1);
      ProcessHandle.of(Long.parseLong(fields[1]))
          .filter(process -> birthOf(process).equals(fields[2])) // or its number was reused
          .map(process -> new Server(process, Integer.parseInt(fields[3]), Path.of(fields[4])))
          .ifPresent(server -> rig.servers.put(fields[0], server));
    }
    return rig;
  }

  private static String birthOf(ProcessHandle process) {
    return process.info().startInstant().toString();
  }

  @Override
  public synchronized void close() throws IOException {
    while (!servers.isEmpty()) {
      servers.pollLastEntry().getValue().stop();
    }
    if (Files.exists(folder)) {
      try (var paths = Files.walk(folder)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }
}
