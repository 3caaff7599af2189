package io.lazyloop.internal;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

/**
 * Callbacks that are made of the JDK's classes alone. A thread or an MBean server can hold one
 * without keeping this library's class loader alive, which any lambda of the library would.
 */
public final class WeakCalls {
  private WeakCalls() {}

  /**
   * Implements a JDK interface of one method by calling a target that is held weakly. Once the
   * target has been collected, the method throws {@link NullPointerException}.
   */
  public static <T> T to(T target, Class<T> type, String method, MethodType signature) {
    MethodHandle get =
        find(Reference.class, "get", methodType(Object.class))
            .bindTo(new WeakReference<>(target))
            .asType(methodType(type));
    return MethodHandleProxies.asInterfaceInstance(
        type, MethodHandles.collectArguments(find(type, method, signature), 0, get));
  }

  /** A task that calls a JDK object's {@code void} method with one argument. */
  public static <R, A> Runnable task(
      R receiver, Class<R> type, String method, A argument, Class<A> argumentType) {
    MethodHandle call = find(type, method, methodType(void.class, argumentType));
    return MethodHandleProxies.asInterfaceInstance(
        Runnable.class, MethodHandles.insertArguments(call, 0, receiver, argument));
  }

  private static MethodHandle find(Class<?> type, String method, MethodType signature) {
    try {
      return MethodHandles.publicLookup().findVirtual(type, method, signature);
    } catch (ReflectiveOperationException missing) {
      throw new LinkageError(missing.getMessage(), missing);
    }
  }
}
