package io.lazyloop.agent;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/** Stands in for an update of the JDK. */
public final class JdkPatch {
  private JdkPatch() {}

  /** Writes a changed copy of a class to the folder. Returns the flag that gives a JVM the copy. */
  public static String flag(Path folder, String module, String type, ClassTransform change)
      throws IOException {
    String file = type.replace('.', '/') + ".class";
    ClassFile files = ClassFile.of();
    byte[] patched =
        files.transformClass(
            files.parse(Path.of(URI.create("jrt:/" + module + "/" + file))), change);
    Files.createDirectories(folder.resolve(file).getParent());
    Files.write(folder.resolve(file), patched);
    return "--patch-module=" + module + "=" + folder;
  }
}
