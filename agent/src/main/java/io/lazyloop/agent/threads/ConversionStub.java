package io.lazyloop.agent.threads;

import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.classfile.ClassFile.ACC_SYNTHETIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;

import io.lazyloop.agent.jdk25.JavaBase;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Generates the class that rewritten code calls to convert a thread. It is in {@code java.lang},
 * which every class loader and module can reach. All that it offers is a virtual thread, which
 * anyone can have anyway.
 *
 * <p>It has {@code substitute(Thread)}, and for {@code Thread::new} a {@code create} with the
 * parameters of each constructor.
 */
final class ConversionStub implements Consumer<ClassBuilder> {
  static final ClassDesc TYPE = ClassDesc.of("java.lang.LazyloopThreads");
  static final ClassDesc THREAD = ClassDesc.of("java.lang.Thread");
  static final String CREATE = "create";

  private static final String SUBSTITUTE = "substitute";
  private static final MethodTypeDesc SUBSTITUTE_TYPE = MethodTypeDesc.of(THREAD, THREAD);
  private static final String FIELD = "converter";
  private static final ClassDesc FIELD_TYPE = ClassDesc.of(UnaryOperator.class.getName());

  private ConversionStub() {}

  static void define(UnaryOperator<Thread> converter) throws NoSuchFieldException {
    Class<?> stub = JavaBase.define(ClassFile.of().build(TYPE, new ConversionStub()));
    JavaBase.setStatic(stub, FIELD, converter);
  }

  /** Replaces the thread on top of the stack. */
  static CodeBuilder substitute(CodeBuilder code) {
    return code.invokestatic(TYPE, SUBSTITUTE, SUBSTITUTE_TYPE);
  }

  @Override
  public void accept(ClassBuilder type) {
    type.withFlags(ACC_PUBLIC | ACC_FINAL | ACC_SYNTHETIC);
    type.withField(FIELD, FIELD_TYPE, ACC_PRIVATE | ACC_STATIC);
    type.withMethodBody(SUBSTITUTE, SUBSTITUTE_TYPE, ACC_PUBLIC | ACC_STATIC, new Substitute());
    for (Constructor<?> constructor : Thread.class.getConstructors()) {
      MethodTypeDesc create =
          MethodTypeDesc.ofDescriptor(
              MethodType.methodType(Thread.class, constructor.getParameterTypes())
                  .descriptorString());
      type.withMethodBody(CREATE, create, ACC_PUBLIC | ACC_STATIC, new Create(create));
    }
  }

  private record Substitute() implements Consumer<CodeBuilder> {
    @Override
    public void accept(CodeBuilder code) {
      code.getstatic(TYPE, FIELD, FIELD_TYPE)
          .aload(0)
          .invokeinterface(FIELD_TYPE, "apply", MethodTypeDesc.of(CD_Object, CD_Object))
          .checkcast(THREAD)
          .areturn();
    }
  }

  private record Create(MethodTypeDesc type) implements Consumer<CodeBuilder> {
    @Override
    public void accept(CodeBuilder code) {
      code.new_(THREAD).dup();
      for (int index = 0; index < type.parameterCount(); index++) {
        code.loadLocal(TypeKind.from(type.parameterType(index)), code.parameterSlot(index));
      }
      code.invokespecial(THREAD, INIT_NAME, type.changeReturnType(CD_void));
      substitute(code).areturn();
    }
  }
}
