package io.lazyloop.agent.conversion;

import static io.lazyloop.agent.jdk.hooks.ThreadStub.CURRENT_THREAD;

import io.lazyloop.agent.jdk.hooks.ThreadStub;
import io.lazyloop.agent.threads.Twin;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Member;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@code Thread.currentThread()} give a converted thread's original. That method is native
 * and cannot be hooked, so its callers are: the {@link Rewriter} sends direct calls to the {@link
 * ThreadStub}, which asks this operator, and hooks catch reflection and method handles.
 */
public final class CurrentThread implements UnaryOperator<@Nullable Thread> {
  static final String OWNER = "java/lang/Thread";
  static final String DESCRIPTOR = "()Ljava/lang/Thread;";

  CurrentThread() {}

  @Override
  public @Nullable Thread apply(@Nullable Thread thread) {
    return shown(thread);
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

  /** Serves {@code Lookup}, and with it dynamic languages. */
  public static @Nullable MethodHandle linked(Member method) throws ReflectiveOperationException {
    return method.getDeclaringClass() == Thread.class && method.getName().equals(CURRENT_THREAD)
        ? MethodHandles.lookup()
            .findStatic(ThreadStub.type(), CURRENT_THREAD, MethodType.methodType(Thread.class))
        : null;
  }

  /** A serialised {@code Thread::currentThread} can be read back only under its own name. */
  public static @Nullable String serializedOwner(@Nullable String owner) {
    return ThreadStub.INTERNAL_NAME.equals(owner) ? OWNER : null;
  }
}
