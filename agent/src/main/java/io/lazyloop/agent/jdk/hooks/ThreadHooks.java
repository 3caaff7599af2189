package io.lazyloop.agent.jdk.hooks;

import static io.lazyloop.agent.jdk.hooks.Hook.A0;
import static io.lazyloop.agent.jdk.hooks.Hook.A1;
import static io.lazyloop.agent.jdk.hooks.Hook.A2;
import static io.lazyloop.agent.jdk.hooks.Hook.A3;
import static io.lazyloop.agent.jdk.hooks.Hook.OWN_FD;
import static io.lazyloop.agent.jdk.hooks.Hook.field;
import static io.lazyloop.agent.jdk.hooks.Hook.in;
import static io.lazyloop.agent.jdk.hooks.Hook.parameter;
import static io.lazyloop.agent.jdk.hooks.Hook.result;
import static io.lazyloop.agent.jdk.hooks.Hook.self;

import io.lazyloop.agent.conversion.Conversion;
import io.lazyloop.agent.conversion.CurrentThread;
import io.lazyloop.agent.jdk.ThreadSnapshot;
import io.lazyloop.agent.jdk.hooks.Hook.Input;
import io.lazyloop.agent.threads.StandInCarrier;
import io.lazyloop.agent.threads.TwinBean;
import io.lazyloop.agent.threads.TwinFiles;
import io.lazyloop.agent.threads.TwinIo;
import io.lazyloop.agent.threads.TwinMethods;
import java.util.ArrayList;
import java.util.List;

/** The part of the {@link HookTable} that converts platform threads. */
final class ThreadHooks {
  private static final String THREAD = "java.lang.Thread";
  private static final String LOCK_SUPPORT = "java.util.concurrent.locks.LockSupport";
  private static final String CURRENT_THREAD = "currentThread()Ljava/lang/Thread;";
  private static final String HANDLER = "Ljava/lang/Thread$UncaughtExceptionHandler;";
  private static final String POLL = "poll(IIJLjava/util/function/BooleanSupplier;)V";
  private static final boolean HAS_PIPES = !System.getProperty("os.name").startsWith("Windows");

  private final List<Hook> hooks = new ArrayList<>();

  private ThreadHooks() {}

  /** What a converted thread needs, whichever option converts it. */
  static List<Hook> forTwins() {
    ThreadHooks table = new ThreadHooks();
    table.originals();
    table.virtualThreads();
    table.groups();
    table.reflection();
    table.comparisons();
    table.permits();
    table.blockingCalls();
    table.files();
    return table.hooks;
  }

  /** What the {@code threads} option needs beside those, to see who makes a thread. */
  static List<Hook> forSelectedCode() {
    ThreadHooks table = new ThreadHooks();
    table.creation();
    return table.hooks;
  }

  /** The hooks that go in only if something else loads their class. */
  static List<Hook> late() {
    ThreadHooks table = new ThreadHooks();
    table.identities();
    table.unsafePermits();
    table.threadBean();
    table.hooks.add(
        in(
                "sun.net.www.http.HttpClient",
                "parseHTTP(Lsun/net/www/MessageHeader;Lsun/net/www/protocol/http/HttpURLConnection;)Z")
            .beforeCallTo("isVirtual()Z")
            .calls(TwinIo.class, "givesUp"));
    return table.hooks;
  }

  private void originals() {
    for (String method : List.of("start()V", "start(Ljdk/internal/vm/ThreadContainer;)V")) {
      hooks.add(
          in(THREAD, method).beforeCallTo("start0()V").calls(Conversion.class, "start", self()));
    }
    answer(in(THREAD, "alive()Z"), "alive", self());
    answer(in(THREAD, "threadState()Ljava/lang/Thread$State;"), "state", self());
    answer(in(THREAD, "interrupt()V"), "interrupt", self());
    answer(in(THREAD, "isInterrupted()Z"), "isInterrupted", self());
    Hook.Site stackTrace = in(THREAD, "getStackTrace()[Ljava/lang/StackTraceElement;");
    answer(stackTrace, "stackTrace", self());
    answer(stackTrace.beforeCallTo(CURRENT_THREAD), "selfIfCurrent", self());
    answer(stackTrace.onReturn(), "shownFrames", result());
    answer(in(THREAD, "setName(Ljava/lang/String;)V").onReturn(), "renamed", self());
    answer(in(THREAD, "getAllStackTraces()Ljava/util/Map;").onReturn(), "addStackTraces", result());
    answer(
        in(LOCK_SUPPORT, "unpark(Ljava/lang/Thread;)V").beforeCallTo("unpark(Ljava/lang/Object;)V"),
        "unparkOriginal",
        parameter(0));
    answer(
        in(LOCK_SUPPORT, "getBlocker(Ljava/lang/Thread;)Ljava/lang/Object;").replacingArgument(0),
        "virtualOf",
        A0);
  }

  private void virtualThreads() {
    for (String method :
        List.of(
            "isDaemon()Z",
            "getPriority()I",
            "setPriority(I)V",
            "getThreadGroup()Ljava/lang/ThreadGroup;")) {
      answer(in(THREAD, method).beforeCallTo("isVirtual()Z"), "isVirtual", self());
    }
    answer(
        in(THREAD, "priority(I)V").beforeCallTo("setPriority0(I)V"), "skipsNativePriority", self());
    answer(in(THREAD, "getContextClassLoader()Ljava/lang/ClassLoader;"), "contextLoader", self());
    answer(
        in(THREAD, "setContextClassLoader(Ljava/lang/ClassLoader;)V"),
        "setContextLoader",
        self(),
        A0);
    answer(in(THREAD, "getUncaughtExceptionHandler()" + HANDLER), "handler", self());
    answer(in(THREAD, "setUncaughtExceptionHandler(" + HANDLER + ")V"), "setHandler", self(), A0);
    hooks.add(
        in("java.lang.VirtualThread", "runContinuation()V")
            .calls(
                StandInCarrier.class,
                "carry",
                field("scheduler", "Ljava/util/concurrent/Executor;"),
                field("runContinuation", "Ljava/lang/Runnable;")));
  }

  private void groups() {
    for (String method :
        List.of("activeCount()I", "enumerate([Ljava/lang/Thread;Z)I", "interrupt()V", "list()V")) {
      answer(
          in("java.lang.ThreadGroup", method).beforeCallTo("getAllThreads()[Ljava/lang/Thread;"),
          "allThreads");
    }
  }

  private void identities() {
    hooks.add(
        in(
                "java.util.concurrent.StructuredTaskScopeImpl",
                "lambda$interruptAll$0(Ljava/lang/Thread;)Z")
            .beforeCallTo(CURRENT_THREAD)
            .calls(CurrentThread.class, "original"));
    String text = "Ljava/lang/String;";
    hooks.add(
        in(
                "java.lang.invoke.SerializedLambda",
                "<init>(Ljava/lang/Class;"
                    + text.repeat(3)
                    + "I"
                    + text.repeat(4)
                    + "[Ljava/lang/Object;)V")
            .replacingArgument(5)
            .calls(CurrentThread.class, "serializedOwner", parameter(5)));
  }

  private void unsafePermits() {
    answer(in("sun.misc.Unsafe", "park(ZJ)V"), "unsafePark", A0, A1);
    answer(in("sun.misc.Unsafe", "unpark(Ljava/lang/Object;)V"), "unsafeUnpark", A0);
  }

  private void threadBean() {
    Input p0 = parameter(0);
    Input p1 = parameter(1);
    Input p2 = parameter(2);
    String infos = "[Ljava/lang/management/ThreadInfo;";
    amend("getThreadCount()I", "count", result());
    amend("getDaemonThreadCount()I", "daemonCount", result());
    amend("getPeakThreadCount()I", "peakCount", result());
    amend("resetPeakThreadCount()V", "resetPeak");
    amend("getTotalStartedThreadCount()J", "startedCount", result());
    amend("getAllThreadIds()[J", "ids", result());
    amend("getThreadInfo([JI)" + infos, "describe", result(), p0, p1);
    amend("getThreadInfo([JZZ)" + infos, "describeLocksInFull", result(), p0, p1, p2);
    amend("getThreadInfo([JZZI)" + infos, "describeLocks", result(), p0, p1, p2, parameter(3));
    amend("dumpAllThreads(ZZI)" + infos, "dump", result(), p0, p1, p2);
    amend("findDeadlockedThreads()[J", "deadlocked", result());
    amend("findMonitorDeadlockedThreads()[J", "deadlockedOnMonitors", result());
    amend("getCurrentThreadCpuTime()J", "ownCpuTime", self());
    amend("getThreadCpuTime([J)[J", "cpuTimes", result(), p0, self());
    amend("getCurrentThreadAllocatedBytes()J", "ownAllocation", self());
    amend("getThreadAllocatedBytes(J)J", "allocation", result(), p0, self());
    amend("getThreadAllocatedBytes([J)[J", "allocations", result(), p0, self());
  }

  private void amend(String method, String handler, Input... inputs) {
    hooks.add(
        in(ThreadSnapshot.THREAD_BEAN, method).onReturn().calls(TwinBean.class, handler, inputs));
  }

  private void creation() {
    String builder = "java.lang.ThreadBuilders$PlatformThreadBuilder";
    String ofBuilder = "java.lang.ThreadBuilders$PlatformThreadFactory";
    String ofExecutors = "java.util.concurrent.Executors$DefaultThreadFactory";
    String taskToThread = "(Ljava/lang/Runnable;)Ljava/lang/Thread;";
    select(
        in(THREAD, "<init>(Ljava/lang/ThreadGroup;Ljava/lang/String;ILjava/lang/Runnable;J)V"),
        "constructed",
        self());
    select(in(builder, "unstarted" + taskToThread), "fromBuilder", result());
    select(in(builder, "factory()Ljava/util/concurrent/ThreadFactory;"), "factoryMade", result());
    select(in(ofExecutors, "<init>()V"), "factoryMade", self());
    for (String factory : List.of(ofBuilder, ofExecutors)) {
      select(in(factory, "newThread" + taskToThread), "fromFactory", result(), self());
    }
  }

  private void reflection() {
    hooks.add(
        in(
                "java.lang.reflect.Method",
                "invoke(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;")
            .onReturn()
            .calls(CurrentThread.class, "reflected", result()));
    hooks.add(
        in(
                "java.lang.invoke.MethodHandles$Lookup",
                "getDirectMethodCommon(BLjava/lang/Class;Ljava/lang/invoke/MemberName;Z"
                    + "Ljava/lang/invoke/MethodHandles$Lookup;)Ljava/lang/invoke/MethodHandle;")
            .onReturn()
            .calls(CurrentThread.class, "linked", parameter(2)));
  }

  /** The places where the JDK has the virtual thread, and the program the original. */
  private void comparisons() {
    answer(in("java.lang.VirtualThread", "interrupt()V"), "interruptsItself", self());
    answer(
        in("jdk.internal.foreign.MemorySessionImpl", "isAccessibleBy(Ljava/lang/Thread;)Z")
            .replacingArgument(0),
        "virtualOf",
        A0);
  }

  private void permits() {
    answer(in(THREAD, "sleepNanos(J)V").beforeCallTo("sleepNanos(J)V"), "sleep", A0);
    for (String method : List.of("park()V", "park(Ljava/lang/Object;)V")) {
      answer(in(LOCK_SUPPORT, method).beforeCallTo("parkVirtualThread()V"), "park");
    }
    for (String method :
        List.of("parkNanos(J)V", "parkNanos(Ljava/lang/Object;J)V", "parkUntil(J)V")) {
      answer(in(LOCK_SUPPORT, method).beforeCallTo("parkVirtualThread(J)V"), "parkNanos", A0);
    }
    answer(
        in(LOCK_SUPPORT, "unpark(Ljava/lang/Thread;)V")
            .beforeCallTo("unparkVirtualThread(Ljava/lang/Thread;)V"),
        "unparksVirtual",
        A0);
  }

  private void blockingCalls() {
    Hook.Site socket = in("sun.nio.ch.NioSocketImpl", "park(Ljava/io/FileDescriptor;IJ)V");
    Hook.Site datagrams = in("sun.nio.ch.DatagramChannelImpl", "park(IJ)V");
    block(socket.beforeCallTo(POLL), "poll", A0, A1, A2, A3);
    block(
        datagrams.beforeCallTo(POLL), "pollDatagrams", A0, A1, A2, A3, field("interruptible", "Z"));
    for (Hook.Site site : List.of(socket, datagrams)) {
      block(site.beforeCallTo("isInterrupted()Z"), "givesUp");
    }
    String stream = "sun.nio.ch.SocketChannelImpl";
    for (String type :
        HAS_PIPES ? List.of(stream, "sun.nio.ch.SinkChannelImpl") : List.of(stream)) {
      block(in(type, "write(Ljava/nio/ByteBuffer;)I"), "write", self(), A0);
      block(in(type, "write([Ljava/nio/ByteBuffer;II)J"), "gather", self(), A0, A1, A2);
    }
    block(in(stream, "connect(Ljava/net/SocketAddress;)Z"), "connect", self(), A0);
    String poller = "sun.nio.ch.Poller";
    Hook.Site wait = in(poller, "poll(IJLjava/util/function/BooleanSupplier;)V");
    block(wait.beforeCallTo("parkNanos(J)V"), "parkInPoller", A0);
    block(wait.beforeCallTo("park()V"), "parkInPollerUntimed");
    for (Hook.Site wakeUp :
        List.of(
            in(poller, "wakeup(I)V").through(26),
            in(poller, "polled(I)V").from(27),
            in(poller, "stopPoll(Ljava/lang/Thread;)V").from(27),
            in("sun.nio.ch.NativeThread", "signal(Ljava/lang/Thread;)V").from(27))) {
      block(wakeUp.beforeCallTo("unpark(Ljava/lang/Thread;)V"), "unparkFromPoller", A0);
    }
  }

  private void files() {
    String transfer = "transferTo(JJLjava/nio/channels/WritableByteChannel;)J";
    onFile(transfer, "transferTo", self(), A0, A1, A2);
    onFile("implCloseChannel()V", "closes", self());
    onFile("lock(JJZ)Ljava/nio/channels/FileLock;", "lock", self(), A0, A1, A2);
    if (HAS_PIPES) {
      onFile("read(Ljava/nio/ByteBuffer;)I", "read", self(), OWN_FD, A0);
      onFile("read([Ljava/nio/ByteBuffer;II)J", "scatter", self(), OWN_FD, A0, A1, A2);
      onFile("write(Ljava/nio/ByteBuffer;)I", "write", self(), OWN_FD, A0);
      onFile("write([Ljava/nio/ByteBuffer;II)J", "gather", self(), OWN_FD, A0, A1, A2);
    }
  }

  private void onFile(String method, String handler, Input... inputs) {
    hooks.add(in("sun.nio.ch.FileChannelImpl", method).calls(TwinFiles.class, handler, inputs));
  }

  private void answer(Hook.Site site, String handler, Input... inputs) {
    hooks.add(site.calls(TwinMethods.class, handler, inputs));
  }

  private void select(Hook.Site site, String handler, Input... inputs) {
    hooks.add(site.onReturn().calls(Conversion.class, handler, inputs));
  }

  private void block(Hook.Site site, String handler, Input... inputs) {
    hooks.add(site.calls(TwinIo.class, handler, inputs));
  }
}
