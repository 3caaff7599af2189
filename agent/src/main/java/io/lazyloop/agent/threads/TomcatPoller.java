package io.lazyloop.agent.threads;

import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_Map;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.INIT_NAME;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts the poller of a Tomcat connector on a loop, if that connector's requests run on virtual
 * threads. On the platform it hands each request to a loop and is woken again afterwards.
 *
 * <p>This is safe because Tomcat makes the thread a daemon, starts it and keeps it in no field, so
 * it never interrupts or joins it. A release that does otherwise is left as it is.
 */
public final class TomcatPoller implements ClassFileTransformer {
  private static final String ENDPOINT = "org/apache/tomcat/util/net/NioEndpoint";

  @Override
  public byte @Nullable [] transform(
      Module module,
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    return ENDPOINT.equals(name) ? Start.rewrite(classFile) : null;
  }

  /** The rewriting of {@code startInternal}, which only a JVM with Tomcat loads. */
  private record Start(CodeModel original) implements CodeTransform {
    private static final List<String> USES_OF_THE_THREAD =
        List.of(INIT_NAME, "setPriority", "setDaemon", "start");
    private static final List<String> VIRTUAL_EXECUTORS =
        List.of(
            "org.apache.tomcat.util.threads.VirtualThreadExecutor",
            "org.apache.catalina.core.StandardVirtualThreadExecutor");

    private static final ClassDesc THREAD = ClassDesc.of("java.lang.Thread");
    private static final ClassDesc BUILDER = ClassDesc.of("java.lang.Thread$Builder$OfVirtual");
    private static final ClassDesc RUNNABLE = ClassDesc.of("java.lang.Runnable");
    private static final ClassDesc EXECUTOR = ClassDesc.of("java.util.concurrent.Executor");

    static byte @Nullable [] rewrite(byte[] classFile) {
      ClassFile files = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);
      var model = files.parse(classFile);
      for (MethodModel method : model.methods()) {
        CodeModel code = method.code().orElse(null);
        if (code != null && isStart(method) && isAsExpected(code)) {
          return files.transformClass(
              model, ClassTransform.transformingMethodBodies(Start::isStart, new Start(code)));
        }
      }
      return null;
    }

    private static boolean isStart(MethodModel method) {
      return method.methodName().equalsString("startInternal")
          && method.methodType().equalsString("()V");
    }

    private static boolean isAsExpected(CodeModel code) {
      int uses = 0;
      boolean madeExecutor = false;
      Opcode previous = Opcode.NOP;
      for (CodeElement element : code) {
        if (element instanceof FieldInstruction field && field.typeSymbol().equals(THREAD)) {
          return false;
        }
        if (element instanceof InvokeInstruction call) {
          madeExecutor |= call.name().equalsString("createExecutor");
          if (isOnThread(call)
              && (!madeExecutor
                  || uses == USES_OF_THE_THREAD.size()
                  || !call.name().equalsString(USES_OF_THE_THREAD.get(uses++))
                  || (call.name().equalsString("setDaemon") && previous != Opcode.ICONST_1))) {
            return false;
          }
        }
        if (element instanceof Instruction instruction) {
          previous = instruction.opcode();
        }
      }
      return uses == USES_OF_THE_THREAD.size();
    }

    private static boolean isOnThread(InvokeInstruction call) {
      return call.owner().name().equalsString(CreationSites.THREAD);
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
      code.with(element);
      if (element instanceof InvokeInstruction call
          && isOnThread(call)
          && call.name().equalsString(INIT_NAME)) {
        chooseThread(code);
      }
    }

    /**
     * Replaces the thread on the stack. The choice is a look-up, since a branch would need a new
     * stack map, and computing one would load Tomcat's classes:
     *
     * <pre>
     * green = Thread.ofVirtual().name(platform.getName()).unstarted(platform);
     * Map.of(oneName, green, otherName, green).getOrDefault(executorClassName, platform)
     * </pre>
     */
    private static void chooseThread(CodeBuilder code) {
      int platform = code.allocateLocal(TypeKind.REFERENCE);
      int green = code.allocateLocal(TypeKind.REFERENCE);
      code.astore(platform)
          .invokestatic(THREAD, "ofVirtual", MethodTypeDesc.of(BUILDER))
          .aload(platform)
          .invokevirtual(THREAD, "getName", MethodTypeDesc.of(CD_String))
          .invokeinterface(BUILDER, "name", MethodTypeDesc.of(BUILDER, CD_String))
          .aload(platform)
          .invokeinterface(BUILDER, "unstarted", MethodTypeDesc.of(THREAD, RUNNABLE))
          .astore(green);
      for (String executor : VIRTUAL_EXECUTORS) {
        code.loadConstant(executor).aload(green);
      }
      code.invokestatic(
              CD_Map,
              "of",
              MethodTypeDesc.of(CD_Map, CD_Object, CD_Object, CD_Object, CD_Object),
              true)
          .aload(code.receiverSlot())
          .invokevirtual(
              ClassDesc.ofInternalName(ENDPOINT), "getExecutor", MethodTypeDesc.of(EXECUTOR))
          .invokevirtual(CD_Object, "getClass", MethodTypeDesc.of(CD_Class))
          .invokevirtual(CD_Class, "getName", MethodTypeDesc.of(CD_String))
          .aload(platform)
          .invokeinterface(
              CD_Map, "getOrDefault", MethodTypeDesc.of(CD_Object, CD_Object, CD_Object))
          .checkcast(THREAD);
    }

    @Override
    public void atEnd(CodeBuilder code) {
      original
          .findAttribute(Attributes.stackMapTable())
          .ifPresent(frames -> code.with(StackMapTableAttribute.of(frames.entries())));
    }
  }
}
