package io.lazyloop.agent.jdk;

import io.lazyloop.agent.jdk.hooks.Gateway;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;
import jdk.internal.reflect.ConstantPool;
import org.jspecify.annotations.Nullable;

/** The JDK's private classes that the agent recognises, and a look inside any class or object. */
public final class JdkClasses {
  static final String HTTP_CLIENT = "jdk.internal.net.http.HttpClientImpl";
  public static final String HTTP_SELECTOR = HTTP_CLIENT + "$SelectorManager";

  public static final String HTTP_DISPATCHER = "sun.net.httpserver.ServerImpl$Dispatcher";
  static final String POOL_WORKER = "java.util.concurrent.ThreadPoolExecutor$Worker";
  public static final String STANDARD_INPUT = "java.lang.System$In";

  static final String THREAD_PER_TASK = "java.util.concurrent.ThreadPerTaskExecutor";

  private JdkClasses() {}

  /** Whether the class only carries a call: to a constructor of {@code Thread}, or to a handler. */
  public static boolean passesCallsOn(Class<?> type) {
    String name = type.getPackageName();
    return type == Thread.class
        || type.getName().equals("jdk.internal.misc.Lazyloop")
        || name.equals("java.lang.invoke")
        || name.equals("java.lang.reflect")
        || name.equals("jdk.internal.reflect")
        || name.equals(Gateway.class.getPackageName());
  }

  /** Whether a package's code makes or starts threads for its callers. */
  public static boolean makesThreadsForCallers(String packageName) {
    return packageName.equals("java.lang")
        || packageName.equals("java.util.concurrent")
        || packageName.equals("jdk.internal.misc")
        || packageName.equals("jdk.internal.vm");
  }

  /** Whether a loaded class names such a method. That is far cheaper to see than its bytes. */
  public static boolean refersToMethod(Class<?> type, String name) {
    ConstantPool pool = SharedSecrets.getJavaLangAccess().getConstantPool(type);
    for (int index = pool.getSize() - 1; index > 0; index--) {
      if (pool.getTagAt(index) == ConstantPool.Tag.METHODREF
          && pool.getMemberRefInfoAt(index)[1].equals(name)) {
        return true;
      }
    }
    return false;
  }

  public static boolean isVirtualThreadPerTask(@Nullable Object executor) {
    Object factory = Member.PER_TASK_FACTORY.of(executor);
    return factory != null
        && factory.getClass().getName().equals("java.lang.ThreadBuilders$VirtualThreadFactory");
  }

  public static @Nullable Object executorOfHttpSelector(@Nullable Object selector) {
    Object client = Member.HTTP_SELECTOR_CLIENT.of(selector);
    return Member.HTTP_CLIENT_DELEGATE.of(Member.HTTP_CLIENT_EXECUTOR.of(client));
  }

  public static @Nullable Object executorOfHttpDispatcher(@Nullable Object dispatcher) {
    return Member.HTTP_SERVER_EXECUTOR.of(Member.HTTP_DISPATCHER_SERVER.of(dispatcher));
  }

  /** The factory that made a pool's worker, or null if the task is no such worker. */
  public static @Nullable Object factoryOfWorker(@Nullable Object task) {
    return Member.POOL_FACTORY.of(Member.WORKER_POOL.of(task));
  }

  /** As {@link #getField}, of the object that encloses an inner class's instance. */
  public static @Nullable Object getOuterField(@Nullable Object inner, String name) {
    return getField(getField(inner, "this$0"), name);
  }

  /** The object in an instance field of a library's class, or null if there is no such field. */
  static @Nullable Object getField(@Nullable Object owner, String name) {
    Unsafe unsafe = Unsafe.getUnsafe();
    try {
      Class<?> type = owner == null ? null : owner.getClass();
      for (; type != null; type = type.getSuperclass()) {
        for (Field field : type.getDeclaredFields()) {
          if (field.getName().equals(name)
              && !field.getType().isPrimitive()
              && !Modifier.isStatic(field.getModifiers())) {
            return unsafe.getReferenceVolatile(owner, unsafe.objectFieldOffset(field));
          }
        }
      }
    } catch (LinkageError absent) {
      // The class has a field whose type is an optional dependency.
    }
    return null;
  }
}
