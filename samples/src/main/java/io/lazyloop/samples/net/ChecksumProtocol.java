package io.lazyloop.samples.net;

import io.lazyloop.OffloadPool;
import io.lazyloop.events.Application;
import io.lazyloop.events.Context;
import io.lazyloop.events.EventSystem;
import io.lazyloop.events.Session;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;

/**
 * A session opens a file, and then asks for its checksum. Every line ends in one {@link Reply}.
 *
 * <pre>
 * OPEN NAME   Line -> Read (I/O pool) -> Loaded -> Reply
 * HASH        Line -> Hash (CPU pool) -> Reply
 * STATS, QUIT Line -> Reply
 * </pre>
 */
final class ChecksumProtocol {
  private static final int MAX_FILE_BYTES = 1 << 20;

  /** In the system's context. */
  static final Context.Key<Path> ROOT = new Context.Key<>("root");

  /** In the application's context, where all its sessions count. */
  private static final Context.Key<LongAdder> LINES = new Context.Key<>("lines");

  /** In a session's context. */
  private static final Context.Key<Loaded> OPEN_FILE = new Context.Key<>("open file");

  private static final Context.Key<Reply> REPLY = new Context.Key<>("reply");

  private record Line(String text) {}

  private record Read(String name) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  private record Loaded(byte[] content) {}

  private record Hash(Loaded file) {}

  record Reply(String text, boolean isLast) {
    Reply(String text) {
      this(text, false);
    }
  }

  private ChecksumProtocol() {}

  static Application install(EventSystem system, OffloadPool disk, OffloadPool cpu) {
    Application checksums =
        system
            .application("checksums")
            .on(Line.class, (line, session) -> session.raise(parse(line, session)))
            .offload(Read.class, disk, ChecksumProtocol::read)
            .on(Loaded.class, ChecksumProtocol::keep)
            .offload(Hash.class, cpu, (hash, _) -> sha256(hash.file()))
            .on(Reply.class, (reply, session) -> session.put(REPLY, reply))
            .build();
    checksums.put(LINES, new LongAdder());
    return checksums;
  }

  /** Waits for all that the line causes, so a client that sends ahead is slowed down by TCP. */
  static Reply answer(String line, Session session) throws InterruptedException {
    return session
        .post(new Line(line))
        .thenApply(_ -> session.get(REPLY))
        .exceptionally(_ -> new Reply("ERR the server failed"))
        .join();
  }

  private static Object parse(Line line, Session session) {
    LongAdder lines = session.application().get(LINES);
    lines.increment();
    String[] words = line.text().strip().split("\\s+", 2);
    String verb = words[0].toUpperCase(Locale.ROOT);
    return switch (words.length == 1 ? verb : verb + " NAME") {
      case "OPEN NAME" -> new Read(words[1]);
      case "HASH" ->
          session.find(OPEN_FILE).<Object>map(Hash::new).orElse(new Reply("ERR no file is open"));
      case "STATS" -> new Reply("OK " + lines.sum() + " lines from all sessions");
      case "QUIT" -> new Reply("OK bye", true);
      default -> new Reply("ERR say OPEN NAME, HASH, STATS or QUIT");
    };
  }

  private static Object read(Read request, Session session) {
    session.remove(OPEN_FILE);
    Path root = session.system().get(ROOT);
    try {
      Path file = root.resolve(request.name());
      if (!root.equals(file.getParent())
          || file.getFileName().toString().startsWith(".")
          || !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
        return new Reply("ERR no such file");
      }
      try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
        byte[] content = in.readNBytes(MAX_FILE_BYTES);
        return in.read() < 0 ? new Loaded(content) : new Reply("ERR the file is over 1 MiB");
      }
    } catch (InvalidPathException | IOException unreadable) {
      return new Reply("ERR cannot read the file");
    }
  }

  private static void keep(Loaded file, Session session) {
    session.put(OPEN_FILE, file);
    session.raise(new Reply("OK " + file.content().length + " bytes"));
  }

  private static Reply sha256(Loaded file) throws NoSuchAlgorithmException {
    byte[] digest = MessageDigest.getInstance("SHA-256").digest(file.content());
    return new Reply("OK " + HexFormat.of().formatHex(digest));
  }
}
