package io.lazyloop.agent.jdk;

import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/**
 * Every field, method and constructor of the JDK that the agent looks up by name. A member that
 * differs between releases has a row for each range of them. {@code check} reads this table, so no
 * other code may look such a member up.
 *
 * <p>Each look-up compares the type as well as the name, because an offset into a field of another
 * type would corrupt the heap. It throws {@link UnsupportedOperationException} if they differ.
 */
public enum Member {
  ENABLE_NATIVE_ACCESS(
      in(Owner.LANG_ACCESS, "addEnableNativeAccess", "(Ljava/lang/Module;)Ljava/lang/Module;")
          .through(25),
      in(Owner.LANG_ACCESS, "addEnableNativeAccess", "(Ljava/lang/Module;)V").from(26)),
  SYSTEM_V(
      in(
          "jdk.internal.foreign.abi.x64.sysv.CallArranger",
          "CSysV",
          "Ljdk/internal/foreign/abi/ABIDescriptor;")),

  THREAD_ID(in(Owner.THREAD, "tid", "J")),
  THREAD_NAME(in(Owner.THREAD, "name", Type.STRING)),
  THREAD_HOLDER(in(Owner.THREAD, "holder", "Ljava/lang/Thread$FieldHolder;")),
  THREAD_INTERRUPTED(in(Owner.THREAD, "interrupted", "Z")),
  THREAD_BLOCKER(in(Owner.THREAD, "nioBlocker", "Lsun/nio/ch/Interruptible;")),
  THREAD_LOADER(in(Owner.THREAD, "contextClassLoader", "Ljava/lang/ClassLoader;")),
  THREAD_BINDINGS(in(Owner.THREAD, "scopedValueBindings", Type.OBJECT)),
  THREAD_HANDLER(
      in(Owner.THREAD, "uncaughtExceptionHandler", "Ljava/lang/Thread$UncaughtExceptionHandler;")),
  THREAD_LOCALS(in(Owner.THREAD, "threadLocals", Type.LOCALS)),
  THREAD_INHERITABLE_LOCALS(in(Owner.THREAD, "inheritableThreadLocals", Type.LOCALS)),
  THREAD_STATE(in(Owner.THREAD, "threadState", "()Ljava/lang/Thread$State;")),
  THREAD_TAKE_INTERRUPT(in(Owner.THREAD, "getAndClearInterrupt", "()Z")),
  THREAD_START(in(Owner.THREAD, "start0", "()V")),
  PROCESS_START(in("java.lang.ProcessImpl", "forkAndExec", "(I[B[B[BI[BI[B[IZ)I").onlyOn("Linux")),
  HOLDER_TASK(in(Owner.HOLDER, "task", "Ljava/lang/Runnable;")),
  HOLDER_STACK_SIZE(in(Owner.HOLDER, "stackSize", "J")),
  HOLDER_DAEMON(in(Owner.HOLDER, "daemon", "Z")),
  HOLDER_STATUS(in(Owner.HOLDER, "threadStatus", "I")),
  VIRTUAL_SCHEDULER(in(Owner.VIRTUAL, "scheduler", Type.EXECUTOR)),
  VIRTUAL_STATE(in(Owner.VIRTUAL, "state", "I")),
  VIRTUAL_CARRIER(in(Owner.VIRTUAL, "carrierThread", Type.THREAD)),
  CONTAINER_REGISTRY(
      in("jdk.internal.vm.ThreadContainers", "CONTAINER_REGISTRY", "Ljava/util/Set;")),
  SCOPE_PREVIOUS(
      in("jdk.internal.vm.StackableScope", "previous", "Ljdk/internal/vm/StackableScope;")),

  DESCRIPTOR_OWNER(in("java.io.FileDescriptor", "parent", "Ljava/io/Closeable;")),
  SOCKET_DESCRIPTOR(in("java.net.SocketImpl", "fd", "Ljava/io/FileDescriptor;")),
  SOCKET_WRITE_LOCK(in(Owner.SOCKET_CHANNEL, "writeLock", Type.LOCK)),
  SOCKET_FORCED_NON_BLOCKING(in(Owner.SOCKET_CHANNEL, "forcedNonBlocking", "Z")),
  SINK_WRITE_LOCK(in(Owner.SINK, "writeLock", Type.LOCK).notOn("Windows")),
  SINK_FORCED_NON_BLOCKING(in(Owner.SINK, "forcedNonBlocking", "Z").notOn("Windows")),
  IS_SPECIAL_FILE(
      in("sun.nio.ch.UnixFileDispatcherImpl", "isOther0", "(Ljava/io/FileDescriptor;)Z")
          .notOn("Windows")),
  POLL_NOW(in("sun.nio.ch.Net", "pollNow", "(Ljava/io/FileDescriptor;I)I")),
  POLL(in("sun.nio.ch.Poller", "poll", "(IIJLjava/util/function/BooleanSupplier;)V")),
  SELECTOR_TRIGGERED(in("sun.nio.ch.EPollSelectorImpl", "interruptTriggered", "Z").onlyOn("Linux")),
  EVENT_FD(in("sun.nio.ch.EventFD", "efd", "I").onlyOn("Linux")),
  CHANNEL_VIRTUAL_USERS(in(Owner.CHANNEL_USERS, "otherThreads", "I")),
  CHANNEL_CLOSER_WAITS(in(Owner.CHANNEL_USERS, "waitingToEmpty", "Z")),

  SNAPSHOT_OF(in(Owner.SNAPSHOT, "of", "(Ljava/lang/Thread;)Ljdk/internal/vm/ThreadSnapshot;")),
  SNAPSHOT_STATE(in(Owner.SNAPSHOT, "threadState", "()Ljava/lang/Thread$State;")),
  SNAPSHOT_FRAMES(in(Owner.SNAPSHOT, "stackTrace", "[Ljava/lang/StackTraceElement;")),
  SNAPSHOT_LOCKS(in(Owner.SNAPSHOT, "locks", "[Ljdk/internal/vm/ThreadSnapshot$ThreadLock;")),
  SNAPSHOT_BLOCKER(in(Owner.SNAPSHOT, "blocker", "Ljdk/internal/vm/ThreadSnapshot$ThreadBlocker;")),
  SNAPSHOT_BLOCKER_OBJECT(in(Owner.SNAPSHOT + "$ThreadBlocker", "obj", Type.OBJECT)),
  SNAPSHOT_LOCK_DEPTH(in(Owner.SNAPSHOT + "$ThreadLock", "depth", "I")),
  SNAPSHOT_LOCK_OBJECT(in(Owner.SNAPSHOT + "$ThreadLock", "lockObject", "()" + Type.OBJECT)),
  SYNCHRONIZER_OWNER(
      in(
          "java.util.concurrent.locks.AbstractOwnableSynchronizer",
          "exclusiveOwnerThread",
          Type.THREAD)),
  NEW_INFO(
      in(
          Owner.INFO,
          "<init>",
          "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"
              + "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V")),
  INFO_STATE(in(Owner.INFO, "threadState", "Ljava/lang/Thread$State;")),
  INFO_LOCK(in(Owner.INFO, "lock", "Ljava/lang/management/LockInfo;")),
  INFO_LOCK_NAME(in(Owner.INFO, "lockName", Type.STRING)),
  INFO_OWNER_ID(in(Owner.INFO, "lockOwnerId", "J")),
  INFO_OWNER_NAME(in(Owner.INFO, "lockOwnerName", Type.STRING)),

  BEAN_SERVER(
      in(
          "java.lang.management.ManagementFactory",
          "platformMBeanServer",
          "Ljavax/management/MBeanServer;")),
  FLIGHT_RECORDER(in("jdk.jfr.FlightRecorder", "platformRecorder", "Ljdk/jfr/FlightRecorder;")),

  PER_TASK_FACTORY(in(JdkClasses.THREAD_PER_TASK, "factory", Type.FACTORY)),
  WORKER_POOL(in(JdkClasses.POOL_WORKER, "this$0", "Ljava/util/concurrent/ThreadPoolExecutor;")),
  POOL_FACTORY(in("java.util.concurrent.ThreadPoolExecutor", "threadFactory", Type.FACTORY)),
  HTTP_SELECTOR_CLIENT(
      in(JdkClasses.HTTP_SELECTOR, "owner", "Ljdk/internal/net/http/HttpClientImpl;")),
  HTTP_CLIENT_EXECUTOR(
      in(
          JdkClasses.HTTP_CLIENT,
          "delegatingExecutor",
          "Ljdk/internal/net/http/HttpClientImpl$DelegatingExecutor;")),
  HTTP_CLIENT_DELEGATE(
      in(JdkClasses.HTTP_CLIENT + "$DelegatingExecutor", "delegate", Type.EXECUTOR)),
  HTTP_DISPATCHER_SERVER(
      in(JdkClasses.HTTP_DISPATCHER, "this$0", "Lsun/net/httpserver/ServerImpl;")),
  HTTP_SERVER_EXECUTOR(in("sun.net.httpserver.ServerImpl", "executor", Type.EXECUTOR));

  /**
   * A member as one range of releases has it.
   *
   * @param owner the class, by its binary name
   * @param isOnThisSystem false if only the JDKs of other operating systems have it
   */
  public record Row(
      String owner, String name, String descriptor, Releases releases, boolean isOnThisSystem) {
    private Row from(int release) {
      return new Row(owner, name, descriptor, releases.from(release), isOnThisSystem);
    }

    private Row through(int release) {
      return new Row(owner, name, descriptor, releases.through(release), isOnThisSystem);
    }

    private Row onlyOn(String system) {
      return new Row(owner, name, descriptor, releases, runsOn(system));
    }

    private Row notOn(String system) {
      return new Row(owner, name, descriptor, releases, !runsOn(system));
    }

    private static boolean runsOn(String system) {
      return System.getProperty("os.name").startsWith(system);
    }
  }

  private static final class Owner {
    static final String LANG_ACCESS = "jdk.internal.access.JavaLangAccess";
    static final String THREAD = "java.lang.Thread";
    static final String HOLDER = "java.lang.Thread$FieldHolder";
    static final String VIRTUAL = "java.lang.VirtualThread";
    static final String SOCKET_CHANNEL = "sun.nio.ch.SocketChannelImpl";
    static final String SINK = "sun.nio.ch.SinkChannelImpl";
    static final String CHANNEL_USERS = "sun.nio.ch.NativeThreadSet";
    static final String SNAPSHOT = "jdk.internal.vm.ThreadSnapshot";
    static final String INFO = "java.lang.management.ThreadInfo";
  }

  private static final class Type {
    static final String OBJECT = "Ljava/lang/Object;";
    static final String STRING = "Ljava/lang/String;";
    static final String THREAD = "Ljava/lang/Thread;";
    static final String LOCALS = "Ljava/lang/ThreadLocal$ThreadLocalMap;";
    static final String EXECUTOR = "Ljava/util/concurrent/Executor;";
    static final String FACTORY = "Ljava/util/concurrent/ThreadFactory;";
    static final String LOCK = "Ljava/util/concurrent/locks/ReentrantLock;";
  }

  @SuppressWarnings("ImmutableEnumChecker") // a row holds only strings and numbers
  private final @Nullable Row row;

  /** Written by any thread that looks the method up. A race only finds it twice. */
  @SuppressWarnings("ImmutableEnumChecker")
  private volatile @Nullable Method knownMethod;

  Member(Row... rows) {
    Row chosen = null;
    for (Row candidate : rows) {
      if (candidate.releases().includeRunning() && candidate.isOnThisSystem()) {
        chosen = candidate;
      }
    }
    row = chosen;
  }

  private static Row in(String owner, String name, String descriptor) {
    return new Row(owner, name, descriptor, Releases.ALL, true);
  }

  /** Whether the table expects the member on this release and system. */
  public boolean isExpected() {
    return row != null;
  }

  /** The row for this release and system. */
  public Row row() {
    if (row == null) {
      throw new UnsupportedOperationException("this JDK has nothing that stands for " + this);
    }
    return row;
  }

  /** Loads the class, and does not initialise it. */
  Class<?> owner() {
    try {
      return Class.forName(row().owner(), false, ClassLoader.getPlatformClassLoader());
    } catch (ClassNotFoundException absent) {
      throw missing();
    }
  }

  /** The place of an instance field in its object. */
  long offset() {
    return Unsafe.getUnsafe().objectFieldOffset(declaredField());
  }

  /**
   * The object in an instance field. Returns null if the argument is not of the field's class, or
   * if the field is missing: a caller that merely recognises the JDK's objects then goes without.
   */
  @Nullable Object of(@Nullable Object instance) {
    try {
      return instance != null && owner().isInstance(instance)
          ? Unsafe.getUnsafe().getReferenceVolatile(instance, offset())
          : null;
    } catch (UnsupportedOperationException absent) {
      return null;
    }
  }

  /** The object in a static field, which is null until the class has been initialised. */
  @Nullable Object staticValue() {
    Unsafe unsafe = Unsafe.getUnsafe();
    Field field = declaredField();
    return unsafe.getReferenceVolatile(
        unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field));
  }

  Field field() {
    return open(declaredField());
  }

  Method method() {
    Method method = knownMethod;
    if (method == null) {
      method = knownMethod = findMethod();
    }
    return method;
  }

  private Method findMethod() {
    for (Method method : owner().getDeclaredMethods()) {
      if (method.getName().equals(row().name())
          && hasType(method.getReturnType(), method.getParameterTypes())) {
        return open(method);
      }
    }
    throw missing();
  }

  Constructor<?> constructor() {
    for (Constructor<?> constructor : owner().getDeclaredConstructors()) {
      if (hasType(void.class, constructor.getParameterTypes())) {
        return open(constructor);
      }
    }
    throw missing();
  }

  private Field declaredField() {
    try {
      Field field = owner().getDeclaredField(row().name());
      if (field.getType().descriptorString().equals(row().descriptor())) {
        return field;
      }
    } catch (NoSuchFieldException absent) {
      // This is reported as a field of another type is.
    }
    throw missing();
  }

  private boolean hasType(Class<?> result, Class<?>[] parameters) {
    return MethodType.methodType(result, parameters).descriptorString().equals(row().descriptor());
  }

  private <T extends AccessibleObject> T open(T member) {
    Class<?> type = owner();
    SharedSecrets.getJavaLangAccess()
        .addOpens(type.getModule(), type.getPackageName(), Member.class.getModule());
    member.setAccessible(true);
    return member;
  }

  private UnsupportedOperationException missing() {
    Row wanted = row();
    return new UnsupportedOperationException(
        "this JDK has no " + wanted.owner() + "." + wanted.name() + " " + wanted.descriptor());
  }
}
