package io.lazyloop.threads;

import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** A second agent, which writes the classes that lazyloop changes anew, and then does so again. */
public final class Retransformer implements ClassFileTransformer {
  private static Instrumentation instrumentation;

  public static void premain(String arguments, Instrumentation given) {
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
