package io.lazyloop.agent.jdk.hooks;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.FieldModel;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Writes the hooks of one method into its code. Each hook can fall through to the JDK's code,
 * because the JVM refuses a class in which that code has become unreachable.
 */
final class HookWriter implements CodeTransform {
  private final ClassModel owner;
  private final MethodTypeDesc methodType;
  private final List<Hook> hooks;
  private final Set<Hook> written;

  private HookWriter(ClassModel owner, MethodModel method, List<Hook> hooks, Set<Hook> written) {
    this.owner = owner;
    this.methodType = method.methodTypeSymbol();
    this.hooks = hooks;
    this.written = written;
  }

  /** Returns the class with every hook that has a place in it, and adds those to the set. */
  static byte[] write(byte[] classFile, List<Hook> hooks, Set<Hook> written) {
    ClassFile files = ClassFile.of(ClassFile.DebugElementsOption.DROP_DEBUG);
    ClassModel model = files.parse(classFile);
    return files.transformClass(model, new Methods(model, hooks, written));
  }

  private record Methods(ClassModel owner, List<Hook> hooks, Set<Hook> written)
      implements ClassTransform {
    @Override
    public void accept(ClassBuilder type, ClassElement element) {
      if (element instanceof MethodModel method) {
        String signature =
            method.methodName().stringValue().concat(method.methodType().stringValue());
        List<Hook> ofMethod = new ArrayList<>();
        for (Hook hook : hooks) {
          if (hook.method().equals(signature) && hasFields(owner, hook)) {
            ofMethod.add(hook);
          }
        }
        if (!ofMethod.isEmpty()) {
          type.transformMethod(
              method,
              MethodTransform.transformingCode(new HookWriter(owner, method, ofMethod, written)));
          return;
        }
      }
      type.with(element);
    }
  }

  @Override
  public void atStart(CodeBuilder code) {
    for (Hook hook : hooks) {
      if (hook.callee() == null) {
        int[] slots = new int[methodType.parameterCount() + 1];
        for (int index = 0; index < methodType.parameterCount(); index++) {
          slots[index + 1] = code.parameterSlot(index);
        }
        callHandler(code, hook, methodType, slots);
        if (hook.replacedArgument() >= 0) {
          replaceArgument(code, code.parameterSlot(hook.replacedArgument()));
        } else if (overrides(hook)) {
          Label pass = code.newLabel();
          branchOnPass(code, hook, methodType, pass);
          code.return_(TypeKind.from(methodType.returnType())).labelBinding(pass);
        }
      }
    }
  }

  @Override
  public void accept(CodeBuilder code, CodeElement element) {
    if (element instanceof InvokeInstruction call) {
      String callee = call.name().stringValue().concat(call.type().stringValue());
      List<Hook> ofCall = new ArrayList<>();
      for (Hook hook : hooks) {
        if (callee.equals(hook.callee())) {
          ofCall.add(hook);
        }
      }
      if (!ofCall.isEmpty()) {
        guard(code, ofCall, call);
        return;
      }
    } else if (element instanceof ReturnInstruction exit) {
      for (Hook hook : hooks) {
        if (Hook.RETURN.equals(hook.callee())) {
          beforeReturn(code, hook, exit.typeKind());
        }
      }
    }
    code.with(element);
  }

  private void beforeReturn(CodeBuilder code, Hook hook, TypeKind kind) {
    if (kind == TypeKind.VOID) {
      callHandler(code, hook, methodType, new int[0]);
      return;
    }
    int result = code.allocateLocal(kind);
    code.storeLocal(kind, result);
    callHandler(code, hook, methodType, new int[] {result});
    if (overrides(hook)) {
      Label pass = code.newLabel();
      branchOnPass(code, hook, methodType, pass);
      if (!hook.handlerType().returnType().equals(methodType.returnType())) {
        code.checkcast(methodType.returnType());
      }
      code.storeLocal(kind, result).labelBinding(pass);
    }
    code.loadLocal(kind, result);
  }

  /** The handlers run in the table's order, until one answers. */
  private void guard(CodeBuilder code, List<Hook> ofCall, InvokeInstruction call) {
    MethodTypeDesc type = call.typeSymbol();
    int first = call.opcode() == Opcode.INVOKESTATIC ? 0 : -1;
    int[] slots = new int[type.parameterCount() + 1];
    for (int index = type.parameterCount() - 1; index >= first; index--) {
      slots[index + 1] = code.allocateLocal(kindOf(type, index));
      code.storeLocal(kindOf(type, index), slots[index + 1]);
    }
    Label end = code.newLabel();
    for (Hook hook : ofCall) {
      callHandler(code, hook, type, slots);
      if (overrides(hook)) {
        Label pass = code.newLabel();
        branchOnPass(code, hook, type, pass);
        code.goto_(end).labelBinding(pass);
      }
    }
    for (int index = first; index < type.parameterCount(); index++) {
      code.loadLocal(kindOf(type, index), slots[index + 1]);
    }
    code.with(call).labelBinding(end);
  }

  /** The slots hold the receiver, then the arguments, of a method of this type. */
  private void callHandler(CodeBuilder code, Hook hook, MethodTypeDesc type, int[] slots) {
    for (Hook.Input input : hook.inputs()) {
      int index = input.index();
      switch (input.kind()) {
        case ARGUMENT ->
            code.loadLocal(
                Hook.RETURN.equals(hook.callee())
                    ? TypeKind.from(type.returnType())
                    : kindOf(type, index),
                slots[index + 1]);
        case PARAMETER -> code.loadLocal(kindOf(methodType, index), code.parameterSlot(index));
        case THIS -> code.aload(code.receiverSlot());
        case FIELD ->
            code.aload(code.receiverSlot())
                .getfield(
                    owner.thisClass().asSymbol(),
                    input.field(),
                    ClassDesc.ofDescriptor(input.descriptor()));
      }
    }
    code.invokestatic(Gateway.TYPE, hook.gatewayName(), hook.handlerType());
    written.add(hook);
  }

  /** The JVM would look for a field only when the hook first ran. */
  private static boolean hasFields(ClassModel owner, Hook hook) {
    for (Hook.Input input : hook.inputs()) {
      if (input.kind() == Hook.Input.Kind.FIELD && !hasField(owner, input)) {
        return false;
      }
    }
    return true;
  }

  private static boolean hasField(ClassModel owner, Hook.Input input) {
    for (FieldModel field : owner.fields()) {
      if (field.fieldName().equalsString(input.field())
          && field.fieldType().equalsString(input.descriptor())) {
        return true;
      }
    }
    return false;
  }

  private static void replaceArgument(CodeBuilder code, int slot) {
    int result = code.allocateLocal(TypeKind.REFERENCE);
    Label pass = code.newLabel();
    code.astore(result).aload(result).ifnull(pass).aload(result).astore(slot).labelBinding(pass);
  }

  /**
   * Branches if the handler's result says to run the JDK's code. Otherwise leaves on the stack the
   * value that the replaced code would have left.
   */
  private static void branchOnPass(
      CodeBuilder code, Hook hook, MethodTypeDesc replaced, Label pass) {
    TypeKind kind = TypeKind.from(hook.handlerType().returnType());
    if (TypeKind.from(replaced.returnType()) == TypeKind.VOID) {
      code.ifeq(pass);
      return;
    }
    int result = code.allocateLocal(kind);
    code.storeLocal(kind, result).loadLocal(kind, result);
    if (kind == TypeKind.REFERENCE) {
      code.ifnull(pass);
    } else {
      Gateway.loadPass(code, kind);
      if (kind == TypeKind.LONG) {
        code.lcmp().ifeq(pass);
      } else {
        code.if_icmpeq(pass);
      }
    }
    code.loadLocal(kind, result);
  }

  private static boolean overrides(Hook hook) {
    return hook.handler().getReturnType() != void.class;
  }

  private static TypeKind kindOf(MethodTypeDesc type, int index) {
    return index < 0 ? TypeKind.REFERENCE : TypeKind.from(type.parameterType(index));
  }
}
