package io.lazyloop.agent.threads;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the selected classes that construct threads, as they load. It changes method bodies
 * alone, so other agents can transform the same class again. If it throws, the JVM loads the class
 * as it was, and its threads stay on the platform.
 */
final class Rewriter implements ClassFileTransformer {
  /** The class's name as a whole constant: its length, then its text. */
  private static final String THREAD_CONSTANT =
      (char) CreationSites.THREAD.length() + CreationSites.THREAD;

  private final Selection selection;

  Rewriter(Selection selection) {
    this.selection = selection;
  }

  @Override
  public byte @Nullable [] transform(
      Module module,
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    if (Creators.isSystem(module) || !new String(classFile, ISO_8859_1).contains(THREAD_CONSTANT)) {
      return null;
    }
    ClassFile files = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);
    var model = files.parse(classFile);
    // The name is null if the loader did not give one.
    if (!selection.includes(model.thisClass().asInternalName().replace('/', '.'))) {
      return null;
    }
    Methods methods = new Methods();
    byte[] rewritten = files.transformClass(model, methods);
    return methods.changed ? rewritten : null;
  }

  private static final class Methods implements ClassTransform {
    private boolean changed;

    @Override
    public void accept(ClassBuilder type, ClassElement element) {
      if (element instanceof MethodModel method && method.code().isPresent()) {
        CreationSites sites = new CreationSites(method.code().get());
        if (!sites.isEmpty()) {
          type.transformMethod(method, MethodTransform.transformingCode(sites));
          changed = true;
          return;
        }
      }
      type.with(element);
    }
  }
}
