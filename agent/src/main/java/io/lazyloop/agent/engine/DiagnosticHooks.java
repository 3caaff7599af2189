package io.lazyloop.agent.engine;

import static io.lazyloop.agent.engine.Hook.argument;
import static io.lazyloop.agent.engine.Hook.in;

import io.lazyloop.agent.diagnostics.Diagnostics;
import java.util.ArrayList;
import java.util.List;

/**
 * The changes that let tools see the runtime. None is needed to run it, and none has its class
 * loaded: most programs never load these, and a linked runtime may not have them.
 */
final class DiagnosticHooks {
  private static final Class<?> HANDLERS = Diagnostics.class;
  private static final String BUFFER = "Ljava/nio/ByteBuffer;";

  private final List<Hook> hooks = new ArrayList<>();

  private DiagnosticHooks() {}

  static List<Hook> all() {
    DiagnosticHooks table = new DiagnosticHooks();
    table.tools();
    table.schedulerBean();
    table.sockets();
    return table.hooks;
  }

  private void tools() {
    hooks.add(
        in(
                "java.lang.management.ManagementFactory",
                "addMXBean(Ljavax/management/MBeanServer;Ljava/lang/String;Ljava/lang/Object;)V")
            .calls(HANDLERS, "serverCreated", argument(0)));
    hooks.add(
        in("jdk.jfr.FlightRecorder", "getFlightRecorder()Ljdk/jfr/FlightRecorder;")
            .beforeCallTo("notifyRecorderInitialized(Ljdk/jfr/FlightRecorder;)V")
            .calls(HANDLERS, "recorderCreated"));
    hooks.add(
        in("jdk.internal.vm.VMSupport", "serializeAgentPropertiesToByteArray()[B")
            .beforeCallTo("onlyStrings(Ljava/util/Properties;)Ljava/util/Properties;")
            .calls(HANDLERS, "agentProperties", argument(0)));
    String jcmd = "jdk.internal.vm.JcmdVThreadCommands";
    hooks.add(in(jcmd, "printScheduler()[B").calls(HANDLERS, "describeScheduler"));
    hooks.add(in(jcmd, "printPollers()[B").calls(HANDLERS, "describePollers"));
  }

  private void schedulerBean() {
    String type =
        "com.sun.management.internal.VirtualThreadSchedulerImpls$VirtualThreadSchedulerImpl";
    hooks.add(in(type, "getParallelism()I").calls(HANDLERS, "parallelism"));
    hooks.add(in(type, "setParallelism(I)V").calls(HANDLERS, "setParallelism", argument(0)));
    hooks.add(in(type, "getPoolSize()I").calls(HANDLERS, "poolSize"));
    hooks.add(in(type, "getMountedVirtualThreadCount()I").calls(HANDLERS, "mounted"));
    hooks.add(in(type, "getQueuedVirtualThreadCount()J").calls(HANDLERS, "queued"));
  }

  /** Each read or write that an application makes passes exactly one of these, once. */
  private void sockets() {
    count("sun.nio.ch.NioSocketImpl", "read([BII)I", "write([BII)V");
    String[] transfers = {
      "read(" + BUFFER + ")I",
      "read([" + BUFFER + "II)J",
      "write(" + BUFFER + ")I",
      "write([" + BUFFER + "II)J"
    };
    String stream = "sun.nio.ch.SocketChannelImpl";
    count(stream, transfers);
    count(stream, "blockingRead([BIIJ)I", "blockingWriteFully([BII)V");
    String datagram = "sun.nio.ch.DatagramChannelImpl";
    count(datagram, transfers);
    count(
        datagram,
        "receive(" + BUFFER + ")Ljava/net/SocketAddress;",
        "blockingReceive(Ljava/net/DatagramPacket;J)V",
        "send(" + BUFFER + "Ljava/net/SocketAddress;)I");
    String asynchronous =
        "(Z"
            + BUFFER
            + "["
            + BUFFER
            + "JLjava/util/concurrent/TimeUnit;Ljava/lang/Object;"
            + "Ljava/nio/channels/CompletionHandler;)Ljava/util/concurrent/Future;";
    count(
        "sun.nio.ch.UnixAsynchronousSocketChannelImpl",
        "implRead" + asynchronous,
        "implWrite" + asynchronous);
  }

  private void count(String type, String... methods) {
    for (String method : methods) {
      hooks.add(in(type, method).calls(HANDLERS, "socketOperation"));
    }
  }
}
