package io.lazyloop.agent;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads the engine from the agent's jar, apart from the application's classes.
 *
 * <p>It takes no lock and reads no file after start-up. A carrier may need a class while it holds a
 * loop, and a hook on file reads may need one while the jar is being read.
 */
final class EngineLoader extends ClassLoader {
  private static final String LAUNCHER_PACKAGE = "io.lazyloop.agent";

  private static final String TOOL_PACKAGE = "io.lazyloop.agent.tool";

  static {
    registerAsParallelCapable();
  }

  // Filled by the constructor.
  private final Map<String, byte[]> classFiles = new HashMap<>();
  private final Map<String, byte[]> resources = new HashMap<>();
  private final Set<String> packages = new HashSet<>();

  EngineLoader(ZipFile jar) throws IOException {
    super("lazyloop", getPlatformClassLoader());
    for (Enumeration<? extends ZipEntry> entries = jar.entries(); entries.hasMoreElements(); ) {
      ZipEntry entry = entries.nextElement();
      String path = entry.getName();
      if (!path.startsWith("io/lazyloop/agent/") || entry.isDirectory()) {
        continue;
      }
      if (!path.endsWith(".class")) {
        resources.put(path, read(jar, entry));
      } else {
        String name = path.substring(0, path.length() - ".class".length()).replace('/', '.');
        String inPackage = name.substring(0, name.lastIndexOf('.'));
        if (!inPackage.equals(LAUNCHER_PACKAGE) && !inPackage.equals(TOOL_PACKAGE)) {
          packages.add(inPackage);
          classFiles.put(name, read(jar, entry));
        }
      }
    }
  }

  /** A second loader of the same classes. */
  EngineLoader(EngineLoader first) {
    super(getPlatformClassLoader());
    classFiles.putAll(first.classFiles);
  }

  private static byte[] read(ZipFile jar, ZipEntry entry) throws IOException {
    try (InputStream in = jar.getInputStream(entry)) {
      return in.readNBytes((int) entry.getSize());
    }
  }

  Set<String> packages() {
    return packages;
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String path) {
    byte[] resource = resources.get(path);
    return resource == null ? null : new ByteArrayInputStream(resource);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    byte[] classFile = classFiles.get(name);
    if (classFile == null) {
      return Class.forName(name, false, null);
    }
    Class<?> loaded = findLoadedClass(name);
    try {
      return loaded != null ? loaded : defineClass(name, classFile, 0, classFile.length);
    } catch (LinkageError failed) {
      loaded = findLoadedClass(name); // another thread may have defined it first
      if (loaded == null) {
        throw failed;
      }
      return loaded;
    }
  }
}
