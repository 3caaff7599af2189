package io.lazyloop.agent.conversion;

import io.lazyloop.agent.jdk.JdkClasses;
import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.util.Iterator;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the code that asks for a thread. */
final class Creators implements Function<Stream<StackFrame>, Class<?>> {
  private static final StackWalker WALKER =
      StackWalker.getInstance(Set.of(Option.RETAIN_CLASS_REFERENCE, Option.DROP_METHOD_INFO));

  /** Sees the hidden class behind a {@code Thread::new}, which is named after its host. */
  private static final StackWalker WALKER_OF_ALL =
      StackWalker.getInstance(
          Set.of(
              Option.RETAIN_CLASS_REFERENCE, Option.DROP_METHOD_INFO, Option.SHOW_HIDDEN_FRAMES));

  private final boolean skipsPools;

  private Creators(boolean skipsPools) {
    this.skipsPools = skipsPools;
  }

  /** The class that has called a constructor of {@code Thread}, directly or by reflection. */
  static Class<?> ofConstruction() {
    return WALKER_OF_ALL.walk(new Creators(false));
  }

  /**
   * The nearest caller that does not merely pass the request on, or {@code Thread} if there is
   * none.
   */
  static Class<?> current() {
    return WALKER.walk(new Creators(true));
  }

  @Override
  public Class<?> apply(Stream<StackFrame> stack) {
    for (Iterator<StackFrame> frames = stack.iterator(); frames.hasNext(); ) {
      Class<?> caller = frames.next().getDeclaringClass();
      String name = caller.getPackageName();
      if (!JdkClasses.passesCallsOn(caller)
          && !(skipsPools && JdkClasses.makesThreadsForCallers(name))
          && !name.equals(Creators.class.getPackageName())) {
        return caller;
      }
    }
    return Thread.class;
  }
}
