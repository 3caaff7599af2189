package io.lazyloop.agent.engine;

import static io.lazyloop.agent.engine.Hook.argument;
import static io.lazyloop.agent.engine.Hook.field;
import static io.lazyloop.agent.engine.Hook.in;
import static io.lazyloop.agent.engine.Hook.result;
import static io.lazyloop.agent.engine.Hook.self;

import io.lazyloop.agent.connections.ConnectionLimit;
import io.lazyloop.agent.engine.Hook.Input;
import io.lazyloop.agent.threads.PlatformThreads;
import java.util.ArrayList;
import java.util.List;

/** The changes to the JDK that only {@code threads} and {@code max-connections} need. */
final class OptionalHooks {
  private static final String FD = "Ljava/io/FileDescriptor;";
  private static final String THREAD = "java.lang.Thread";
  private static final String VIRTUAL = "java.lang.VirtualThread";
  private static final String START_IN = "start(Ljdk/internal/vm/ThreadContainer;)V";
  private static final String TASK_TO_THREAD = "(Ljava/lang/Runnable;)Ljava/lang/Thread;";

  private final List<Hook> hooks = new ArrayList<>();

  private OptionalHooks() {}

  /** Readies the handlers of each option that is not off, and returns their hooks. */
  static List<Hook> prepare(String threads, String maxConnections)
      throws ReflectiveOperationException {
    OptionalHooks table = new OptionalHooks();
    if (!threads.equals(Engine.OFF)) {
      PlatformThreads.prepare(threads);
      table.threadCreation();
      table.threadTraits();
      table.threadLife();
    }
    if (!maxConnections.equals(Engine.OFF)) {
      ConnectionLimit.prepare(Integer.parseInt(maxConnections));
      table.socketAccepts();
      table.channelAccepts();
      table.closes();
    }
    return table.hooks;
  }

  private void threadCreation() {
    String builder = "java.lang.ThreadBuilders$PlatformThreadBuilder";
    String ofBuilder = "java.lang.ThreadBuilders$PlatformThreadFactory";
    String ofExecutors = "java.util.concurrent.Executors$DefaultThreadFactory";
    threads(in(builder, "unstarted" + TASK_TO_THREAD).onReturn(), "fromBuilder", result());
    threads(
        in(builder, "factory()Ljava/util/concurrent/ThreadFactory;").onReturn(),
        "factoryMade",
        result());
    threads(in(ofExecutors, "<init>()V").onReturn(), "factoryMade", self());
    for (String factory : List.of(ofBuilder, ofExecutors)) {
      threads(
          in(factory, "newThread" + TASK_TO_THREAD).onReturn(), "fromFactory", result(), self());
    }
  }

  private void threadTraits() {
    for (String method :
        List.of(
            "isDaemon()Z",
            "setDaemon(Z)V",
            "getPriority()I",
            "setPriority(I)V",
            "getThreadGroup()Ljava/lang/ThreadGroup;")) {
      threads(in(THREAD, method).beforeCallTo("isVirtual()Z"), "isVirtual", self());
    }
    threads(
        in(THREAD, "priority(I)V").beforeCallTo("setPriority0(I)V"), "skipsNativePriority", self());
    threads(in(VIRTUAL, "run()V"), "run", self());
  }

  private void threadLife() {
    threads(in(VIRTUAL, START_IN).beforeCallTo("add(Ljava/lang/Thread;)V"), "starts", self());
    threads(in(VIRTUAL, "afterDone(Z)V").onReturn(), "ended", self());
    for (String method : List.of("start()V", START_IN)) {
      threads(in(THREAD, method).beforeCallTo("start0()V"), "startsOnPlatform", self());
    }
  }

  private void socketAccepts() {
    String type = "sun.nio.ch.NioSocketImpl";
    String arguments = "(" + FD + FD + "[Ljava/net/InetSocketAddress;";
    Hook.Site untimed = in(type, "accept(Ljava/net/SocketImpl;)V");
    Hook.Site timed = in(type, "timedAccept" + arguments + "J)I");
    for (Hook.Site site : List.of(untimed, timed)) {
      limit(
          site.beforeCallTo("accept" + arguments + ")I"),
          "acceptOnSocket",
          argument(0),
          argument(1));
    }
    limit(untimed.beforeCallTo("park(" + FD + "I)V"), "await", argument(0));
    limit(timed.beforeCallTo("park(" + FD + "IJ)V"), "awaitFor", argument(0), argument(2));
    limit(in(type, "endAccept(Z)V"), "acceptEndsOnSocket", self(), argument(0));
  }

  private void channelAccepts() {
    String type = "sun.nio.ch.ServerSocketChannelImpl";
    String result = "Ljava/nio/channels/SocketChannel;";
    Input fd = field("fd", FD);
    limit(
        in(type, "implAccept(" + FD + FD + "[Ljava/net/SocketAddress;)I"),
        "acceptOnChannel",
        argument(0),
        argument(1),
        self());
    limit(in(type, "accept()" + result).beforeCallTo("park(I)V"), "await", fd);
    limit(
        in(type, "blockingAccept(J)" + result).beforeCallTo("park(IJ)V"),
        "awaitFor",
        fd,
        argument(1));
    limit(in(type, "end(ZZ)V"), "acceptEnds", fd, argument(1));
  }

  private void closes() {
    String dispatcher =
        System.getProperty("os.name").startsWith("Windows")
            ? "sun.nio.ch.SocketDispatcher"
            : "sun.nio.ch.UnixDispatcher";
    limit(in(dispatcher, "close(" + FD + ")V"), "closes", argument(0));
    limit(in("sun.nio.ch.NativeDispatcher", "preClose(" + FD + "JJ)V"), "closes", argument(0));
  }

  private void threads(Hook.Site site, String handler, Input... inputs) {
    hooks.add(site.calls(PlatformThreads.class, handler, inputs));
  }

  private void limit(Hook.Site site, String handler, Input... inputs) {
    hooks.add(site.calls(ConnectionLimit.class, handler, inputs));
  }
}
