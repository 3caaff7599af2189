package io.lazyloop.testkit;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** An agent that does nothing. It shows what the JVM charges for having any agent. */
public final class EmptyAgent {
  private EmptyAgent() {}

  public static void premain(String options) {}

  public static void writeJar(Path jar) throws IOException {
    var manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", EmptyAgent.class.getName());
    String entry = EmptyAgent.class.getName().replace('.', '/') + ".class";
    try (var out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        InputStream code = requireNonNull(EmptyAgent.class.getResourceAsStream("/" + entry))) {
      out.putNextEntry(new JarEntry(entry));
      code.transferTo(out);
    }
  }
}
