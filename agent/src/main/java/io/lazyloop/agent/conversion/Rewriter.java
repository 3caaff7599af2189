package io.lazyloop.agent.conversion;

import static io.lazyloop.agent.jdk.hooks.ThreadStub.CURRENT_THREAD;

import io.lazyloop.agent.jdk.JdkClasses;
import io.lazyloop.agent.jdk.ThreadUsers;
import io.lazyloop.agent.jdk.hooks.ThreadStub;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Sends each call of {@code Thread.currentThread()} through the {@link ThreadStub}. Any code may
 * run on a converted thread, so it does that in every class outside the JDK, and in the JDK's
 * {@link ThreadUsers}. It adds no member to a class, so other agents can transform that again.
 */
final class Rewriter implements ClassFileTransformer {
  private final Instrumentation instrumentation;

  /** The names of the JDK's thread users that it has seen. Written by any thread that loads one. */
  private final Set<String> seenInJdk = ConcurrentHashMap.newKeySet();

  /**
   * The application's classes that came before the agent, from another agent or an AOT cache. They
   * can be thousands, so only a JVM that converts a thread searches them. Guarded by this object's
   * monitor, and null after the search.
   */
  private @Nullable List<Class<?>> earlier;

  /** Guarded by this object's monitor. */
  private boolean isComplete;

  Rewriter(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  /** The JDK's locks change at once, because later that would discard much compiled code. */
  synchronized void install() throws UnmodifiableClassException {
    // A retransforming transformer runs after coverage agents, which identify a class by its bytes.
    instrumentation.addTransformer(this, true);
    List<Class<?>> ofJdk = new ArrayList<>();
    List<Class<?>> others = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (coversAllOf(type.getModule())) {
        others.add(type);
      } else if (ThreadUsers.includes(type.getName())) {
        ofJdk.add(type);
      }
    }
    earlier = others;
    rewrite(ofJdk);
  }

  /**
   * Rewrites what is left, the first time. Returns whether code may run on converted threads. The
   * JVM shows no transformer a class that loads inside another, so the JDK's are all loaded here.
   */
  synchronized boolean complete() throws UnmodifiableClassException {
    List<Class<?>> left = earlier;
    if (left != null) {
      earlier = null;
      for (Class<?> type : left) {
        StayingLoops.noteClass(type.getName().replace('.', '/'));
      }
      left.addAll(ThreadUsers.load());
      rewrite(left);
      isComplete = true;
    }
    return isComplete;
  }

  private void rewrite(List<Class<?>> loaded) throws UnmodifiableClassException {
    List<Class<?>> callers = new ArrayList<>();
    for (Class<?> type : loaded) {
      if (!seenInJdk.contains(type.getName())
          && instrumentation.isModifiableClass(type)
          && JdkClasses.refersToMethod(type, CURRENT_THREAD)) {
        callers.add(type);
      }
    }
    instrumentation.retransformClasses(callers.toArray(new Class<?>[0]));
  }

  private static boolean coversAllOf(Module module) {
    return !SystemCode.includes(module) || ThreadUsers.includes(module);
  }

  @Override
  public byte @Nullable [] transform(
      Module module,
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    if (coversAllOf(module)) {
      if (name != null) {
        StayingLoops.noteClass(name);
      }
    } else if (name != null && ThreadUsers.includes(name.replace('/', '.'))) {
      seenInJdk.add(name.replace('/', '.'));
    } else {
      return null;
    }
    ConstantPool pool = new ConstantPool(classFile);
    List<Integer> calls = pool.references(CURRENT_THREAD, CurrentThread.DESCRIPTOR);
    if (calls.isEmpty()) {
      return null;
    }
    return pool.allName(calls, CurrentThread.OWNER)
        ? pool.redirect(calls, ThreadStub.INTERNAL_NAME)
        : InheritedCalls.rewrite(classFile);
  }
}
