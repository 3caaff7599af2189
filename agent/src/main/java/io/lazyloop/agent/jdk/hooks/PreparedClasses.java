package io.lazyloop.agent.jdk.hooks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Hooked classes that the build wrote ahead of time, which saves start-up about 0.1 s. Each is
 * found by checksums of the original class and of its hooks. So a class that a JDK update or
 * another agent has changed is not found, and its hooks are written at start-up instead.
 *
 * <p>The jar holds no class of the JDK, only the difference from it: runs of the original's bytes,
 * each after a run of new ones. {@code PrepareJar} writes it, with each number as an int:
 *
 * <pre>
 * (count of new bytes, those bytes, count of original bytes, their offset)*
 * </pre>
 */
final class PreparedClasses {
  private static final String FOLDER = "io/lazyloop/agent/prepared/";

  /** Set by the build alone: the directory in which to save each class that is written. */
  static final @Nullable String SAVE_IN = System.getProperty("lazyloop.internal.prepare");

  /** Files by their path. Written by any thread that has a hooked class loaded in the build. */
  private static final Map<String, byte[]> UNSAVED = new ConcurrentHashMap<>();

  private PreparedClasses() {}

  /** Returns the class with all these hooks in it, or null if the build did not meet it. */
  static byte @Nullable [] find(String name, byte[] original, Collection<Hook> hooks) {
    ClassLoader engine = PreparedClasses.class.getClassLoader();
    try (InputStream difference = engine.getResourceAsStream(path(name, original, hooks))) {
      if (difference == null) {
        return null;
      }
      DataInputStream runs = new DataInputStream(difference);
      ByteArrayOutputStream hooked = new ByteArrayOutputStream(2 * original.length);
      while (runs.available() > 0) {
        hooked.write(runs.readNBytes(runs.readInt()));
        int count = runs.readInt();
        hooked.write(original, runs.readInt(), count);
      }
      return hooked.toByteArray();
    } catch (IOException damaged) {
      return null;
    }
  }

  /** Does nothing outside the build. */
  static void add(String name, byte[] original, Collection<Hook> hooks, byte[] hooked) {
    if (SAVE_IN != null) {
      UNSAVED.put(path(name, original, hooks) + "/original", original);
      UNSAVED.put(path(name, original, hooks) + "/hooked", hooked);
    }
  }

  /** A transformer must not call this: writing a file loads classes that have hooks themselves. */
  static void save() {
    try {
      for (Map.Entry<String, byte[]> unsaved : UNSAVED.entrySet()) {
        Path file = Path.of(SAVE_IN, unsaved.getKey());
        Files.createDirectories(file.getParent());
        Files.write(file, unsaved.getValue());
      }
    } catch (IOException failed) {
      throw new UncheckedIOException(failed);
    }
  }

  private static String path(String name, byte[] original, Collection<Hook> hooks) {
    CRC32 ofClass = new CRC32();
    ofClass.update(original);
    CRC32 ofHooks = new CRC32();
    for (Hook hook : hooks) {
      ofHooks.update((hook.describe() + hook.gatewayName()).getBytes(UTF_8));
    }
    return FOLDER
        + name
        + "-"
        + original.length
        + "-"
        + ofClass.getValue()
        + "-"
        + ofHooks.getValue();
  }
}
