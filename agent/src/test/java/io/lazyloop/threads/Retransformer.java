package io.lazyloop.threads;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.concurrent.Executors;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;

/** A second agent, which writes the classes that lazyloop changes anew, and then does so again. */
public final class Retransformer implements ClassFileTransformer {
  private static Instrumentation instrumentation;

  /** Writes a jar that holds {@link Maker}, and names this class as its agent. */
  static Path jar(Path folder) throws IOException {
    Path jar = folder.resolve("maker.jar");
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", Retransformer.class.getName());
    manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        InputStream in = Maker.class.getResourceAsStream("Maker.class")) {
      out.putNextEntry(new JarEntry("io/lazyloop/threads/Maker.class"));
      in.transferTo(out);
    }
    return jar;
  }

  /** Loads the class that the argument names, if any, and those nested in it. */
  public static void premain(@Nullable String early, Instrumentation given)
      throws ClassNotFoundException {
    if (early != null) {
      var _ = Class.forName(early).getNestMembers();
    }
    instrumentation = given;
    given.addTransformer(new Retransformer(), true);
  }

  public static void main(String[] arguments) throws Exception {
    instrumentation.retransformClasses(
        Thread.class,
        Class.forName("java.lang.VirtualThread"),
        Class.forName(Executors.class.getName() + "$DefaultThreadFactory"),
        Traits.class);
    Traits.main(arguments);
  }

  @Override
  public byte @Nullable [] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (redefined == null && !name.endsWith("/Traits")) {
      return null;
    }
    ClassFile files = ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL);
    return files.transformClass(files.parse(bytes), ClassTransform.ACCEPT_ALL);
  }
}
