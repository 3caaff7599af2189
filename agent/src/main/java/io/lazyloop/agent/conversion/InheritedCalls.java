package io.lazyloop.agent.conversion;

import io.lazyloop.agent.jdk.hooks.ThreadStub;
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
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;

/**
 * Rewrites a class that calls {@code currentThread()} under another class's name, as a subclass of
 * {@code Thread} does. That may also be a method of the class's own, so each call stays, and its
 * result goes through the {@link ThreadStub}.
 */
final class InheritedCalls implements ClassTransform {
  private static final ClassDesc STUB = ClassDesc.ofInternalName(ThreadStub.INTERNAL_NAME);
  private static final ClassDesc THREAD = ClassDesc.ofInternalName(CurrentThread.OWNER);

  private InheritedCalls() {}

  static byte[] rewrite(byte[] classFile) {
    ClassFile files = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);
    return files.transformClass(files.parse(classFile), new InheritedCalls());
  }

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

  private static boolean isCall(CodeElement element) {
    return element instanceof InvokeInstruction call
        && call.opcode() == Opcode.INVOKESTATIC
        && call.name().equalsString(ThreadStub.CURRENT_THREAD)
        && call.type().equalsString(CurrentThread.DESCRIPTOR);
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
        code.invokestatic(STUB, ThreadStub.SHOWN, MethodTypeDesc.of(THREAD, THREAD));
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
