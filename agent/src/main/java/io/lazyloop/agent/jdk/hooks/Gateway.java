package io.lazyloop.agent.jdk.hooks;

import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PROTECTED;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;

import io.lazyloop.agent.jdk.JavaBase;
import io.lazyloop.internal.io.HookResult;
import java.lang.classfile.Annotation;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.FieldBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.MethodBuilder;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.RuntimeVisibleAnnotationsAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import jdk.internal.misc.Unsafe;

/**
 * The one class that is added to {@code java.base}, whose code cannot see the engine's. For each
 * handler it has a static method that the hooks call and an abstract one, which a subclass in the
 * engine sends on to the handler. Until that subclass is switched on, every hook lets the JDK's
 * code run.
 */
public final class Gateway {
  static final ClassDesc TYPE = ClassDesc.of("jdk.internal.misc.Lazyloop");
  private static final ClassDesc SUBCLASS = ClassDesc.of("io.lazyloop.agent.jdk.hooks.Handlers");
  private static final String ACTIVE = "active";
  private static final String FORWARD = "forward$";

  private final Class<?> type;
  private final Object handlers;

  public Gateway(List<Hook> hooks) throws ReflectiveOperationException {
    Map<String, Hook> distinct = new LinkedHashMap<>();
    for (Hook hook : hooks) {
      distinct.put(hook.gatewayName(), hook);
    }
    type = JavaBase.define(classFile(TYPE, distinct.values()));
    byte[] subclass = classFile(SUBCLASS, distinct.values());
    handlers = Unsafe.getUnsafe().allocateInstance(MethodHandles.lookup().defineClass(subclass));
  }

  private static byte[] classFile(ClassDesc type, Collection<Hook> hooks) {
    byte[] noOriginal = {};
    byte[] classFile = PreparedClasses.find(type.displayName(), noOriginal, hooks);
    if (classFile == null) {
      classFile = ClassFile.of().build(type, new Writer(hooks, type.equals(TYPE)));
      PreparedClasses.add(type.displayName(), noOriginal, hooks, classFile);
    }
    return classFile;
  }

  public void switchOn() throws NoSuchFieldException {
    JavaBase.setStatic(type, ACTIVE, handlers);
  }

  public void switchOff() throws NoSuchFieldException {
    JavaBase.setStatic(type, ACTIVE, null);
  }

  /** Pushes the result that lets the JDK's code run. */
  static void loadPass(CodeBuilder code, TypeKind kind) {
    switch (kind) {
      case VOID -> {}
      case BOOLEAN -> code.iconst_0();
      case INT -> code.loadConstant(HookResult.PASS);
      case LONG -> code.loadConstant(HookResult.PASS_LONG);
      case REFERENCE -> code.aconst_null();
      default -> throw new IllegalStateException("a handler cannot return " + kind);
    }
  }

  private record Writer(Collection<Hook> hooks, boolean isBase) implements Consumer<ClassBuilder> {
    @Override
    public void accept(ClassBuilder type) {
      if (isBase) {
        type.withFlags(ACC_PUBLIC | ACC_ABSTRACT);
        type.withField(ACTIVE, TYPE, new StableField());
      } else {
        type.withFlags(ACC_FINAL).withSuperclass(TYPE);
      }
      for (Hook hook : hooks) {
        String name = hook.gatewayName();
        if (isBase) {
          type.withMethodBody(
              name, hook.handlerType(), ACC_PUBLIC | ACC_STATIC, new Body(hook, true));
          type.withMethod(
              FORWARD + name, hook.handlerType(), ACC_PROTECTED | ACC_ABSTRACT, new NoBody());
        } else {
          type.withMethodBody(
              FORWARD + name, hook.handlerType(), ACC_PROTECTED, new Body(hook, false));
        }
      }
    }
  }

  /** Lets the compiler treat the subclass as a constant, and so inline the handlers. */
  private record StableField() implements Consumer<FieldBuilder> {
    @Override
    public void accept(FieldBuilder field) {
      field.withFlags(ACC_STATIC);
      field.with(
          RuntimeVisibleAnnotationsAttribute.of(
              Annotation.of(ClassDesc.of("jdk.internal.vm.annotation.Stable"))));
    }
  }

  private record NoBody() implements Consumer<MethodBuilder> {
    @Override
    public void accept(MethodBuilder method) {}
  }

  private record Body(Hook hook, boolean isBase) implements Consumer<CodeBuilder> {
    @Override
    public void accept(CodeBuilder code) {
      MethodTypeDesc type = hook.handlerType();
      TypeKind result = TypeKind.from(type.returnType());
      if (isBase) {
        Label on = code.newLabel();
        code.getstatic(TYPE, ACTIVE, TYPE).dup().ifnonnull(on);
        loadPass(code, result);
        code.return_(result).labelBinding(on);
      }
      for (int index = 0; index < type.parameterCount(); index++) {
        code.loadLocal(TypeKind.from(type.parameterType(index)), code.parameterSlot(index));
      }
      if (isBase) {
        code.invokevirtual(TYPE, FORWARD + hook.gatewayName(), type);
      } else {
        code.invokestatic(hook.handlerClass(), hook.handler().getName(), type);
      }
      code.return_(result);
    }
  }
}
