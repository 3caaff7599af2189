package io.lazyloop.agent.jdk.hooks;

import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.classfile.ClassFile.ACC_SYNTHETIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.util.Objects.requireNonNull;

import io.lazyloop.agent.jdk.JavaBase;
import io.lazyloop.agent.jdk.Member;
import java.lang.classfile.Annotation;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.attribute.RuntimeVisibleAnnotationsAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/**
 * The class that converted threads add to {@code java.lang}, where every class loader and module
 * can reach it. Rewritten code calls its two static methods:
 *
 * <pre>
 * Thread shown(Thread thread)   the thread as the program is to see it
 * Thread currentThread()        shown(Thread.currentThread())
 * </pre>
 *
 * It has no constructor. Through its one instance the engine calls two package-private methods of
 * {@code Thread}, in place of the public ones that others can take over.
 */
public final class ThreadStub {
  public static final String INTERNAL_NAME = "java/lang/LazyloopThreads";
  public static final String CURRENT_THREAD = "currentThread";
  public static final String SHOWN = "shown";

  private static final String FIELD = "toShown";

  /** Written once, before any hook is live. */
  private static @Nullable Object instance;

  private ThreadStub() {}

  public static void define(UnaryOperator<@Nullable Thread> toShown)
      throws ReflectiveOperationException {
    String name = "LazyloopThreads";
    byte[] noOriginal = {};
    byte[] classFile = PreparedClasses.find(name, noOriginal, List.of());
    if (classFile == null) {
      classFile = Writer.classFile();
      PreparedClasses.add(name, noOriginal, List.of(), classFile);
    }
    Class<?> stub = JavaBase.define(classFile);
    instance = Unsafe.getUnsafe().allocateInstance(stub);
    JavaBase.setStatic(stub, FIELD, toShown);
  }

  public static Class<?> type() {
    return requireNonNull(instance).getClass();
  }

  /** What {@code getState} gives unless it has been taken over. */
  @SuppressWarnings("unchecked")
  public static Thread.State state(Thread thread) {
    return ((Function<Thread, Thread.State>) requireNonNull(instance)).apply(thread);
  }

  /** What {@code Thread.interrupted} does unless it has been taken over. */
  public static boolean takeOwnInterrupt() {
    return ((BooleanSupplier) requireNonNull(instance)).getAsBoolean();
  }

  /** Only the build loads this class, and with it the class-file API. */
  private static final class Writer {
    private static final ClassDesc STUB = ClassDesc.ofInternalName(INTERNAL_NAME);
    private static final ClassDesc THREAD = ClassDesc.of(Thread.class.getName());
    private static final ClassDesc STATE = ClassDesc.of(Thread.State.class.getName());
    private static final ClassDesc OPERATOR = ClassDesc.of(UnaryOperator.class.getName());
    private static final MethodTypeDesc GETS_THREAD = MethodTypeDesc.of(THREAD);
    private static final MethodTypeDesc GETS_BOOLEAN = MethodTypeDesc.of(CD_boolean);
    private static final MethodTypeDesc MAPS_THREAD = MethodTypeDesc.of(THREAD, THREAD);
    private static final MethodTypeDesc MAPS_OBJECT = MethodTypeDesc.of(CD_Object, CD_Object);

    static byte[] classFile() {
      return ClassFile.of().build(STUB, Writer::members);
    }

    private static void members(ClassBuilder type) {
      // The annotation lets the compiler treat the operator as a constant, and so inline it.
      var stable = Annotation.of(ClassDesc.of("jdk.internal.vm.annotation.Stable"));
      type.withFlags(ACC_PUBLIC | ACC_FINAL | ACC_SYNTHETIC)
          .withInterfaceSymbols(
              ClassDesc.of(Function.class.getName()), ClassDesc.of(BooleanSupplier.class.getName()))
          .withField(
              FIELD,
              OPERATOR,
              field ->
                  field
                      .withFlags(ACC_PRIVATE | ACC_STATIC)
                      .with(RuntimeVisibleAnnotationsAttribute.of(stable)))
          .withMethodBody(SHOWN, MAPS_THREAD, ACC_PUBLIC | ACC_STATIC, Writer::shown)
          .withMethodBody(CURRENT_THREAD, GETS_THREAD, ACC_PUBLIC | ACC_STATIC, Writer::current)
          .withMethodBody("apply", MAPS_OBJECT, ACC_PUBLIC, Writer::state)
          .withMethodBody("getAsBoolean", GETS_BOOLEAN, ACC_PUBLIC, Writer::takeInterrupt);
    }

    private static void shown(CodeBuilder code) {
      code.getstatic(STUB, FIELD, OPERATOR)
          .aload(0)
          .invokeinterface(OPERATOR, "apply", MAPS_OBJECT)
          .checkcast(THREAD)
          .areturn();
    }

    private static void current(CodeBuilder code) {
      code.invokestatic(THREAD, CURRENT_THREAD, GETS_THREAD)
          .invokestatic(STUB, SHOWN, MAPS_THREAD)
          .areturn();
    }

    private static void state(CodeBuilder code) {
      code.aload(1)
          .checkcast(THREAD)
          .invokevirtual(THREAD, Member.THREAD_STATE.row().name(), MethodTypeDesc.of(STATE))
          .areturn();
    }

    private static void takeInterrupt(CodeBuilder code) {
      code.invokestatic(THREAD, CURRENT_THREAD, GETS_THREAD)
          .invokevirtual(THREAD, Member.THREAD_TAKE_INTERRUPT.row().name(), GETS_BOOLEAN)
          .ireturn();
    }
  }
}
