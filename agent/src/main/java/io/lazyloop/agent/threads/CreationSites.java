package io.lazyloop.agent.threads;

import static java.lang.constant.ConstantDescs.INIT_NAME;

import java.lang.classfile.Attributes;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.MethodHandleEntry;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodHandleDesc;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * The places in one method that construct a plain {@code Thread}, and their rewriting to go through
 * the {@link ConversionStub}. No type on the stack changes and no branch is added, so the method's
 * own stack map stays valid: computing a new one would mean loading the application's classes.
 */
final class CreationSites implements CodeTransform {
  static final String THREAD = "java/lang/Thread";

  /** Among the arguments of the lambda factory, the method that the lambda calls. */
  private static final int IMPLEMENTATION = 1;

  private final CodeModel method;
  private final List<Instruction> instructions = new ArrayList<>();
  private final Set<Instruction> sites = Collections.newSetFromMap(new IdentityHashMap<>());

  /** The index of the instruction that the transformation comes to next. */
  private int next;

  CreationSites(CodeModel method) {
    this.method = method;
    for (CodeElement element : method) {
      if (element instanceof Instruction instruction) {
        instructions.add(instruction);
      }
    }
    // Constructions nest. A constructor call with no `new` before it is a subclass's super().
    Deque<Boolean> unfinished = new ArrayDeque<>();
    for (int index = 0; index < instructions.size(); index++) {
      Instruction instruction = instructions.get(index);
      if (instruction instanceof NewObjectInstruction allocation) {
        if (allocation.className().name().equalsString(THREAD)) {
          unfinished.push(leavesOneCopy(index));
        }
      } else if (instruction instanceof InvokeInstruction call) {
        if (isConstructor(call.method()) && !unfinished.isEmpty() && unfinished.pop()) {
          sites.add(call);
        }
      } else if (instruction instanceof InvokeDynamicInstruction link && isReference(link)) {
        sites.add(link);
      }
    }
  }

  boolean isEmpty() {
    return sites.isEmpty();
  }

  /** Compilers write {@code new, dup}, the arguments, the call. Other shapes are left alone. */
  private boolean leavesOneCopy(int allocation) {
    if (allocation + 2 >= instructions.size()) {
      return false;
    }
    Instruction afterCopy = instructions.get(allocation + 2);
    return instructions.get(allocation + 1).opcode() == Opcode.DUP
        && !(afterCopy instanceof StoreInstruction || afterCopy instanceof StackInstruction);
  }

  private static boolean isConstructor(MemberRefEntry member) {
    return member.owner().name().equalsString(THREAD) && member.name().equalsString(INIT_NAME);
  }

  /** A serializable reference has another factory, and must keep its target to be read back. */
  private static boolean isReference(InvokeDynamicInstruction link) {
    var bootstrap = link.invokedynamic().bootstrap();
    MemberRefEntry factory = bootstrap.bootstrapMethod().reference();
    return factory.owner().name().equalsString("java/lang/invoke/LambdaMetafactory")
        && factory.name().equalsString("metafactory")
        && bootstrap.arguments().get(IMPLEMENTATION) instanceof MethodHandleEntry target
        && isConstructor(target.reference());
  }

  @Override
  public void accept(CodeBuilder code, CodeElement element) {
    if (!(element instanceof Instruction) || !sites.contains(instructions.get(next++))) {
      code.with(element);
    } else if (element instanceof InvokeDynamicInstruction link) {
      ConstantDesc[] arguments = link.bootstrapArgs().toArray(new ConstantDesc[0]);
      arguments[IMPLEMENTATION] =
          MethodHandleDesc.ofMethod(
              DirectMethodHandleDesc.Kind.STATIC,
              ConversionStub.TYPE,
              ConversionStub.CREATE,
              ((MethodHandleDesc) arguments[IMPLEMENTATION]).invocationType());
      code.invokedynamic(link.invokedynamic().asSymbol().withArgs(arguments));
    } else {
      ConversionStub.substitute(code.with(element));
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
