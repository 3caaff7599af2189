package io.lazyloop.behaviour;

import java.lang.reflect.Method;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Moves each test onto the kind of thread that is under test, and repeats those marked {@link
 * AlsoInCrowd}.
 */
final class OnGreenThread implements InvocationInterceptor {
  private static final int COPIES = 6;

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context)
      throws Throwable {
    run(invocation, call);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context)
      throws Throwable {
    run(invocation, call);
  }

  private static void run(Invocation<Void> invocation, ReflectiveInvocationContext<Method> call)
      throws Exception {
    Method method = call.getExecutable();
    Task.Body test =
        () ->
            ReflectionSupport.invokeMethod(
                method, call.getTarget().orElseThrow(), call.getArguments().toArray());
    invocation.skip();
    Task.go(test).get();
    if (method.isAnnotationPresent(AlsoInCrowd.class)
        || call.getTargetClass().isAnnotationPresent(AlsoInCrowd.class)) {
      try {
        Crowd.beside(() -> Task.inParallel(COPIES, _ -> test.run()));
      } catch (Exception | AssertionError e) {
        throw new AssertionError("passed alone, but not in a crowd: " + e, e);
      }
    }
  }
}
