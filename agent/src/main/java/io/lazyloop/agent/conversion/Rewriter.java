package io.lazyloop.agent.conversion;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lazyloop.agent.jdk.JdkClasses;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Adds a call of {@link CurrentThread}'s stub after each call of {@code Thread.currentThread()}.
 * Any code may run on a converted thread, so it does that in every class outside the JDK, and in
 * those of the JDK that show threads to their callers. It changes method bodies alone, so other
 * agents can transform the same class again.
 */
final class Rewriter implements ClassFileTransformer {
  /** The method's name as a whole constant: its length, then its text. */
  private static final String NAME_CONSTANT =
      (char) CurrentThread.NAME.length() + CurrentThread.NAME;

  private final Set<Class<?>> jdkClasses = JdkClasses.classesThatShowThreads();

  private Rewriter() {}

  /** Also rewrites the classes that are loaded already, by another agent or from an AOT cache. */
  static void install(Instrumentation instrumentation) throws UnmodifiableClassException {
    Rewriter rewriter = new Rewriter();
    // A retransforming transformer runs after coverage agents, which identify a class by its bytes.
    instrumentation.addTransformer(rewriter, true);
    List<Class<?>> callers = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (rewriter.covers(type.getModule(), type) && instrumentation.isModifiableClass(type)) {
        NativeLoops.noteClass(type.getName().replace('.', '/'));
        if (JdkClasses.refersToMethod(type, CurrentThread.NAME)) {
          callers.add(type);
        }
      }
    }
    instrumentation.retransformClasses(callers.toArray(new Class<?>[0]));
  }

  private boolean covers(Module module, @Nullable Class<?> loaded) {
    return !Creators.isSystem(module)
        || JdkClasses.showsThreads(module)
        || (loaded != null && jdkClasses.contains(loaded));
  }

  @Override
  public byte @Nullable [] transform(
      Module module,
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    if (!covers(module, redefined)) {
      return null;
    }
    if (name != null) {
      NativeLoops.noteClass(name);
    }
    if (!new String(classFile, ISO_8859_1).contains(NAME_CONSTANT)) {
      return null;
    }
    ClassFile files = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);
    return files.transformClass(files.parse(classFile), new Methods());
  }

  /** A subclass of {@code Thread} calls the method by its own name, so the owner says nothing. */
  private static boolean isCall(CodeElement element) {
    return element instanceof InvokeInstruction call
        && call.opcode() == Opcode.INVOKESTATIC
        && call.name().equalsString(CurrentThread.NAME)
        && call.typeSymbol().equals(CurrentThread.TYPE);
  }

  private record Methods() implements ClassTransform {
    @Override
    public void accept(ClassBuilder type, ClassElement element) {
      if (element instanceof MethodModel method && method.code().isPresent()) {
        CodeModel code = method.code().get();
        for (CodeElement part : code) {
          if (isCall(part)) {
            type.transformMethod(method, MethodTransform.transformingCode(new Calls(code)));
            return;
          }
        }
      }
      type.with(element);
    }
  }

  /**
   * No type on the stack changes and no branch is added, so the method's own stack map stays valid.
   * Computing a new one would mean loading the application's classes.
   */
  private record Calls(CodeModel method) implements CodeTransform {
    @Override
    public void accept(CodeBuilder code, CodeElement element) {
      code.with(element);
      if (isCall(element)) {
        CurrentThread.show(code);
      }
    }

    @Override
    public void atEnd(CodeBuilder code) {
      var frames = method.findAttribute(Attributes.stackMapTable());
      if (frames.isPresent()) {
        code.with(StackMapTableAttribute.of(frames.get().entries()));
      }
    }
  }
}
