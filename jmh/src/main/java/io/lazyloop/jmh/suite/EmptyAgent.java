package io.lazyloop.jmh.suite;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** An agent that does nothing. */
public final class EmptyAgent {
  private EmptyAgent() {}

  public static void premain(String options) {}

  /** The jar is only a manifest: this class is on the measured JVM's class path already. */
  static void writeJar(Path jar) throws IOException {
    var manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", EmptyAgent.class.getName());
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
  }
}
