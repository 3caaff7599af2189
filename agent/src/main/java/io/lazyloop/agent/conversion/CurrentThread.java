package io.lazyloop.agent.conversion;

import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.classfile.ClassFile.ACC_SYNTHETIC;
import static java.lang.constant.ConstantDescs.CD_Object;

import io.lazyloop.agent.jdk.JavaBase;
import io.lazyloop.agent.threads.Twin;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Member;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@code Thread.currentThread()} give a converted thread's original. That method is native
 * and cannot be hooked, so its callers are: the {@link Rewriter} changes direct calls, and hooks
 * catch reflection and method handles.
 *
 * <p>Rewritten code calls a stub in {@code java.lang}, which every class loader and module can
 * reach, and which offers nothing else.
 */
public final class CurrentThread {
  static final String NAME = "currentThread";

  private static final ClassDesc THREAD = ClassDesc.of("java.lang.Thread");
  static final MethodTypeDesc TYPE = MethodTypeDesc.of(THREAD);

  private static final ClassDesc STUB = ClassDesc.of("java.lang.LazyloopThreads");
  private static final String SHOWN = "shown";
  private static final MethodTypeDesc SHOWN_TYPE = MethodTypeDesc.of(THREAD, THREAD);
  private static final String FIELD = "toShown";
  private static final ClassDesc FIELD_TYPE = ClassDesc.of(UnaryOperator.class.getName());

  /** The stub's own {@code currentThread}. Written once, before any hook is live. */
  private static @Nullable MethodHandle replacement;

  private CurrentThread() {}

  static void define() throws ReflectiveOperationException {
    int flags = ACC_PUBLIC | ACC_STATIC;
    byte[] classFile =
        ClassFile.of()
            .build(
                STUB,
                type ->
                    type.withFlags(ACC_PUBLIC | ACC_FINAL | ACC_SYNTHETIC)
                        .withField(FIELD, FIELD_TYPE, ACC_PRIVATE | ACC_STATIC)
                        .withMethodBody(SHOWN, SHOWN_TYPE, flags, CurrentThread::writeShown)
                        .withMethodBody(
                            NAME,
                            TYPE,
                            flags,
                            code -> show(code.invokestatic(THREAD, NAME, TYPE)).areturn()));
    Class<?> stub = JavaBase.define(classFile);
    UnaryOperator<@Nullable Thread> toShown = CurrentThread::shown;
    JavaBase.setStatic(stub, FIELD, toShown);
    replacement =
        MethodHandles.lookup().findStatic(stub, NAME, MethodType.methodType(Thread.class));
  }

  private static void writeShown(CodeBuilder code) {
    code.getstatic(STUB, FIELD, FIELD_TYPE)
        .aload(0)
        .invokeinterface(FIELD_TYPE, "apply", MethodTypeDesc.of(CD_Object, CD_Object))
        .checkcast(THREAD)
        .areturn();
  }

  /** Replaces the thread on top of the stack with the one that the program is to see. */
  static CodeBuilder show(CodeBuilder code) {
    return code.invokestatic(STUB, SHOWN, SHOWN_TYPE);
  }

  /** A class may have a method of its own by that name, which may return null. */
  private static @Nullable Thread shown(@Nullable Thread thread) {
    Twin twin = thread == null ? null : Twin.ofVirtual(thread);
    return twin == null ? thread : twin.original();
  }

  public static @Nullable Thread original() {
    return shown(Thread.currentThread());
  }

  public static @Nullable Object reflected(@Nullable Object result) {
    return result instanceof Thread thread ? shown(thread) : null;
  }

  /** Serves {@code Lookup}, and with it {@code Thread::currentThread} and dynamic languages. */
  public static @Nullable MethodHandle linked(Member method) {
    return method.getDeclaringClass() == Thread.class && method.getName().equals(NAME)
        ? replacement
        : null;
  }
}
