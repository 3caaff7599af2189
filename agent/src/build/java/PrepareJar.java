import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Makes the agent's jar start sooner. It runs the agent, adds the hooked classes that the agent
 * writes (see {@code PreparedClasses}), and stores every entry without compression.
 */
final class PrepareJar {
  /** One time for every entry keeps the build reproducible. */
  private static final LocalDateTime ENTRY_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

  private PrepareJar() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path jar = Path.of(arguments[0]);
    Map<String, byte[]> entries = new LinkedHashMap<>();
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : zip.stream().toList()) {
        entries.put(entry.getName(), zip.getInputStream(entry).readAllBytes());
      }
    }
    // A build that follows another may find the last one's classes here, which must not be used.
    if (entries.keySet().removeIf(name -> name.startsWith("io/lazyloop/agent/prepared/"))) {
      store(entries, jar);
    }
    Path saved = Files.createTempDirectory(jar.getParent(), "prepared");
    runAgent(jar, saved);
    try (Stream<Path> walk = Files.walk(saved)) {
      for (Path file : walk.sorted().toList().reversed()) {
        if (file.endsWith("original")) {
          entries.put(
              saved.relativize(file.getParent()).toString().replace('\\', '/'),
              difference(
                  Files.readAllBytes(file), Files.readAllBytes(file.resolveSibling("hooked"))));
        }
        Files.delete(file);
      }
    }
    store(entries, jar);
  }

  /** A build machine that cannot run the agent still gets a jar that works. */
  private static void runAgent(Path jar, Path saved) throws IOException, InterruptedException {
    // epoll has the same hooks as io_uring, and no sandbox refuses it.
    String backend = System.getProperty("os.name").equals("Linux") ? "epoll" : "auto";
    ProcessBuilder agent =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dlazyloop.internal.prepare=" + saved,
                "-javaagent:" + jar + "=strict=true,backend=" + backend,
                "--version")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    for (String variable : List.copyOf(agent.environment().keySet())) {
      if (variable.matches("LAZYLOOP_.*|.*JAVA_(TOOL_)?OPTIONS")) {
        agent.environment().remove(variable);
      }
    }
    if (agent.start().waitFor() != 0) {
      System.err.println("The agent does not run here, so this jar will start more slowly.");
    }
  }

  /** In the format that {@code PreparedClasses} reads. Takes the longest match at each point. */
  private static byte[] difference(byte[] original, byte[] hooked) throws IOException {
    Map<Long, List<Integer>> offsets = new HashMap<>();
    for (int at = 0; at + Long.BYTES <= original.length; at++) {
      long start = ByteBuffer.wrap(original).getLong(at);
      offsets.computeIfAbsent(start, _ -> new ArrayList<>()).add(at);
    }
    ByteArrayOutputStream runs = new ByteArrayOutputStream();
    int newFrom = 0;
    for (int at = 0; at + Long.BYTES <= hooked.length; ) {
      int longest = 0;
      int from = 0;
      for (int offset : offsets.getOrDefault(ByteBuffer.wrap(hooked).getLong(at), List.of())) {
        int count = Arrays.mismatch(original, offset, original.length, hooked, at, hooked.length);
        count = count < 0 ? hooked.length - at : count;
        if (count > longest) {
          longest = count;
          from = offset;
        }
      }
      if (longest == 0) {
        at++;
      } else {
        writeRun(runs, Arrays.copyOfRange(hooked, newFrom, at), longest, from);
        at += longest;
        newFrom = at;
      }
    }
    writeRun(runs, Arrays.copyOfRange(hooked, newFrom, hooked.length), 0, 0);
    return runs.toByteArray();
  }

  private static void writeRun(OutputStream runs, byte[] added, int count, int from)
      throws IOException {
    DataOutputStream out = new DataOutputStream(runs);
    out.writeInt(added.length);
    out.write(added);
    out.writeInt(count);
    out.writeInt(from);
  }

  private static void store(Map<String, byte[]> entries, Path jar) throws IOException {
    try (ZipOutputStream zip =
        new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
      zip.setMethod(ZipOutputStream.STORED);
      for (Map.Entry<String, byte[]> content : entries.entrySet()) {
        CRC32 checksum = new CRC32();
        checksum.update(content.getValue());
        ZipEntry entry = new ZipEntry(content.getKey());
        entry.setTimeLocal(ENTRY_TIME);
        entry.setSize(content.getValue().length);
        entry.setCrc(checksum.getValue());
        zip.putNextEntry(entry);
        zip.write(content.getValue());
      }
    }
  }
}
