package io.lazyloop.agent.jdk.hooks;

import static io.lazyloop.agent.jdk.hooks.Hook.A0;
import static io.lazyloop.agent.jdk.hooks.Hook.A1;
import static io.lazyloop.agent.jdk.hooks.Hook.A2;
import static io.lazyloop.agent.jdk.hooks.Hook.A3;
import static io.lazyloop.agent.jdk.hooks.Hook.FD;
import static io.lazyloop.agent.jdk.hooks.Hook.OWN_FD;
import static io.lazyloop.agent.jdk.hooks.Hook.field;
import static io.lazyloop.agent.jdk.hooks.Hook.in;
import static io.lazyloop.agent.jdk.hooks.Hook.parameter;
import static io.lazyloop.agent.jdk.hooks.Hook.receiver;
import static io.lazyloop.agent.jdk.hooks.Hook.self;

import io.lazyloop.agent.diagnostics.Diagnostics;
import io.lazyloop.agent.jdk.ChannelUsers;
import io.lazyloop.agent.jdk.GreenThreads;
import io.lazyloop.agent.jdk.Spawns;
import io.lazyloop.agent.jdk.TemporaryBuffers;
import io.lazyloop.agent.jdk.hooks.Hook.Input;
import io.lazyloop.internal.io.Backend;
import io.lazyloop.internal.io.NativeCode;
import io.lazyloop.internal.io.file.BlockingHint;
import io.lazyloop.internal.io.file.FileReads;
import io.lazyloop.internal.io.name.NameLookups;
import io.lazyloop.internal.io.poll.Waits;
import io.lazyloop.internal.io.socket.Receives;
import io.lazyloop.internal.io.socket.Sends;
import io.lazyloop.internal.io.uuid.Uuids;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Every change that the agent makes to the JDK's code. Three groups of rows have files of their
 * own: {@link ThreadHooks}, {@link SelectorHooks} and {@link ConnectionLimitHooks}.
 *
 * <p>A row holds for every release unless it says {@code from} or {@code through}. The methods here
 * return the rows of the running one.
 */
public final class HookTable {
  private static final String DISPATCHER = "sun.nio.ch.UnixFileDispatcherImpl";
  private static final String BUFFER = "Ljava/nio/ByteBuffer;";

  private final List<Hook> hooks = new ArrayList<>();

  private HookTable() {}

  /** The hooks that must all go in at start-up, for a backend and the options that are on. */
  public static List<Hook> required(
      Backend backend, boolean convertsThreads, boolean limitsConnections) {
    String system = System.getProperty("os.name");
    HookTable table = new HookTable();
    table.threads();
    if (backend != Backend.JDK) {
      table.waits(
          system.equals("Linux")
              ? "sun.nio.ch.EPollSelectorImpl"
              : "sun.nio.ch.KQueueSelectorImpl");
    }
    if (convertsThreads) {
      table.hooks.addAll(ThreadHooks.forTwins());
      table.hooks.addAll(ThreadHooks.forSelectedCode());
    }
    if (limitsConnections) {
      table.hooks.addAll(ConnectionLimitHooks.all());
    }
    return ofRunningRelease(table.hooks);
  }

  /** The hooks that go in at start-up if they can, of each feature that a backend has. */
  public static Map<Feature, List<Hook>> features(Backend backend, boolean convertsLibrariesOnly) {
    Map<Feature, List<Hook>> features = new TreeMap<>();
    HookTable nativeCode = new HookTable();
    nativeCode.nativeCode();
    features.put(Feature.NATIVE_CODE, nativeCode.hooks);
    HookTable names = new HookTable();
    names.names();
    features.put(Feature.NAMES, names.hooks);
    HookTable files = new HookTable();
    if (!System.getProperty("os.name").startsWith("Windows")) {
      files.blockingCalls(backend.isLinux());
      features.put(Feature.FILES, files.hooks);
    }
    if (backend.isLinux()) {
      files.fileChannels();
      files.fileStreams();
      HookTable sockets = new HookTable();
      sockets.sockets();
      sockets.channels();
      sockets.hooks.addAll(SelectorHooks.all());
      features.put(Feature.SOCKETS, sockets.hooks);
      HookTable uuids = new HookTable();
      uuids.uuids();
      features.put(Feature.UUIDS, uuids.hooks);
      HookTable spawns = new HookTable();
      spawns.spawns();
      features.put(Feature.PRIORITIES, spawns.hooks);
    }
    if (convertsLibrariesOnly) {
      features.put(Feature.IO_THREADS, ThreadHooks.forTwins());
    }
    for (Map.Entry<Feature, List<Hook>> feature : features.entrySet()) {
      feature.setValue(ofRunningRelease(feature.getValue()));
    }
    return features;
  }

  /**
   * The hooks that let tools see the runtime, and a few for converted threads. Each goes in only if
   * something else loads its class: most programs never do, and a linked runtime may not have the
   * class.
   */
  public static List<Hook> diagnostic() {
    HookTable table = new HookTable();
    table.tools();
    table.schedulerBean();
    table.socketCounts();
    table.hooks.addAll(ThreadHooks.late());
    return ofRunningRelease(table.hooks);
  }

  private static List<Hook> ofRunningRelease(List<Hook> rows) {
    List<Hook> hooks = new ArrayList<>();
    for (Hook row : rows) {
      if (row.releases().includeRunning()) {
        hooks.add(row);
      }
    }
    return hooks;
  }

  private void threads() {
    String type = "java.lang.VirtualThread";
    hooks.add(
        in(type, "<init>(Ljava/util/concurrent/Executor;Ljava/lang/String;ILjava/lang/Runnable;)V")
            .replacingArgument(0)
            .calls(GreenThreads.class, "scheduler", A0));
    hooks.add(
        in(
                type,
                "schedule(Ljava/lang/Runnable;JLjava/util/concurrent/TimeUnit;)Ljava/util/concurrent/Future;")
            .calls(GreenThreads.class, "timer", A0, A1, A2));
    hooks.add(in(type, "parkOnCarrierThread(ZJ)V").calls(GreenThreads.class, "parksPinned"));
    hooks.add(
        in("java.util.concurrent.ForkJoinWorkerThread", "hasKnownQueuedWork()Z")
            .calls(GreenThreads.class, "hasQueuedWork"));
  }

  private void nativeCode() {
    hooks.add(
        in(
                "jdk.internal.reflect.Reflection",
                "ensureNativeAccess(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/String;Z)V")
            .calls(NativeCode.class, "checkedFor", A0));
  }

  private void names() {
    String system = "java.net.InetAddress$PlatformResolver";
    String byName =
        "lookupByName(Ljava/lang/String;Ljava/net/spi/InetAddressResolver$LookupPolicy;)Ljava/util/stream/Stream;";
    String byAddress = "lookupByAddress([B)Ljava/lang/String;";
    for (String type : List.of(system, "java.net.InetAddress$HostsFileResolver")) {
      hooks.add(in(type, byName).calls(NameLookups.class, "byName", self(), A0, A1));
      hooks.add(in(type, byAddress).calls(NameLookups.class, "byAddress", self(), A0));
    }
    for (String method : List.of(byName, byAddress)) {
      hooks.add(
          in(system, method).beforeCallTo("begin()Z").calls(BlockingHint.class, "relieveNow"));
    }
  }

  private void waits(String selector) {
    String poller = "sun.nio.ch.Poller";
    hooks.add(
        in(poller, "poll(IIJLjava/util/function/BooleanSupplier;)V")
            .calls(Waits.class, "await", A0, A1, A2, A3));
    hooks.add(in(poller, "pollSelector(IJ)V").calls(Waits.class, "awaitSelector", A0, A1));
    // Later releases unpark the waiting thread itself, which ends its wait on any poller.
    hooks.add(in(poller, "stopPoll(II)V").through(26).calls(Waits.class, "stop", A0, A1));
    hooks.add(
        in("sun.nio.ch.UnixDispatcher", "close(" + FD + ")V").calls(Waits.class, "forget", A0));
    hooks.add(
        in("sun.nio.ch.DatagramDispatcher", "dup(" + FD + FD + ")V")
            .calls(Waits.class, "forget", A1));
    hooks.add(
        in(selector, "implClose()V")
            .beforeCallTo("closeIntFD(I)V")
            .calls(Waits.class, "forgetNumber", A0));
  }

  /** The calls that are made in place, for which stock adds a carrier. */
  private void blockingCalls(boolean probesReads) {
    hooks.add(in("jdk.internal.misc.Blocker", "begin()Z").calls(BlockingHint.class, "begin"));
    hooks.add(in("jdk.internal.misc.Blocker", "end(Z)V").calls(BlockingHint.class, "end"));
    hooks.add(
        in("java.io.FileOutputStream", "write([BII)V")
            .calls(BlockingHint.class, "beforeStreamWrite", OWN_FD, A2));
    String random = "java.io.RandomAccessFile";
    List<Hook.Site> sites =
        new ArrayList<>(
            List.of(
                in("java.io.FileDescriptor", "sync()V").beforeCallTo("sync0()V"),
                in(random, "implWrite(I)V").beforeCallTo("write0(I)V"),
                in(random, "implWriteBytes([BII)V").beforeCallTo("writeBytes0([BII)V"),
                in(DISPATCHER, "write(" + FD + "JI)I"),
                in(DISPATCHER, "pwrite(" + FD + "JIJ)I"),
                in(DISPATCHER, "readv(" + FD + "JI)J"),
                in(DISPATCHER, "writev(" + FD + "JI)J"),
                in(DISPATCHER, "force(" + FD + "Z)I"),
                in(DISPATCHER, "lock(" + FD + "ZJJZ)I")));
    if (!probesReads) {
      sites.add(in(DISPATCHER, "read(" + FD + "JI)I"));
      sites.add(in(DISPATCHER, "pread(" + FD + "JIJ)I"));
      sites.add(in("java.io.FileInputStream", "read([BII)I"));
    }
    for (Hook.Site site : sites) {
      hooks.add(site.calls(BlockingHint.class, "inPlace"));
    }
  }

  private void sockets() {
    String type = "sun.nio.ch.NioSocketImpl";
    String tryRead = "tryRead(" + FD + "[BII)I";
    hooks.add(
        in(type, "implRead([BIIJ)I")
            .beforeCallTo(tryRead)
            .calls(Receives.class, "intoArray", A0, A1, A2, A3, parameter(3)));
    hooks.add(
        in(type, "timedRead(" + FD + "[BIIJ)I")
            .beforeCallTo(tryRead)
            .calls(Receives.class, "intoArray", A0, A1, A2, A3, parameter(4)));
    hooks.add(
        in(type, "tryWrite(" + FD + "[BII)I").calls(Sends.class, "fromArray", A0, A1, A2, A3));
  }

  private void channels() {
    String type = "sun.nio.ch.SocketChannelImpl";
    String transfer = "(" + FD + "Ljava/nio/ByteBuffer;JLsun/nio/ch/NativeDispatcher;)I";
    Input family = field("family", "Ljava/net/ProtocolFamily;");
    hooks.add(
        in(type, "implRead(Ljava/nio/ByteBuffer;)I")
            .beforeCallTo("read" + transfer)
            .calls(Receives.class, "intoBuffer", A0, A1, self(), family));
    for (String method : List.of("blockingRead([BIIJ)I", "timedRead([BIIJ)I")) {
      hooks.add(
          in(type, method)
              .beforeCallTo("tryRead([BII)I")
              .calls(
                  Receives.class, "intoArrayOfChannel", OWN_FD, A0, A1, A2, parameter(3), family));
    }
    hooks.add(
        in(type, "implWrite(Ljava/nio/ByteBuffer;)I")
            .beforeCallTo("write" + transfer)
            .calls(Sends.class, "fromBuffer", A0, A1, self()));
    hooks.add(in(type, "tryWrite([BII)I").calls(Sends.class, "fromArray", OWN_FD, A0, A1, A2));
  }

  private void fileChannels() {
    String users = "sun.nio.ch.NativeThreadSet";
    hooks.add(in(users, "add()I").calls(ChannelUsers.class, "enter", self()));
    hooks.add(in(users, "remove(I)V").calls(ChannelUsers.class, "leave", self(), A0));
    hooks.add(
        in("sun.nio.ch.Util", "offerFirstTemporaryDirectBuffer(Ljava/nio/ByteBuffer;)V")
            .beforeCallTo("isBufferTooLarge(Ljava/nio/ByteBuffer;)Z")
            .calls(TemporaryBuffers.class, "mustFree"));
    hooks.add(
        in("sun.nio.ch.Util", "getTemporaryAlignedDirectBuffer(II)Ljava/nio/ByteBuffer;")
            .calls(TemporaryBuffers.class, "aligned", A0, A1));
    hooks.add(
        in(DISPATCHER, "read(" + FD + "JI)I").calls(FileReads.class, "intoMemory", A0, A1, A2));
    hooks.add(
        in(DISPATCHER, "pread(" + FD + "JIJ)I")
            .calls(FileReads.class, "intoMemoryAt", A0, A1, A2, A3));
  }

  /**
   * The streams' own methods are native, so their callers are hooked: those that JFR traces, too.
   */
  private void fileStreams() {
    String input = "java.io.FileInputStream";
    String random = "java.io.RandomAccessFile";
    for (String type : List.of(input, random)) {
      for (String method : List.of("read()I", "traceRead0()I")) {
        hooks.add(
            in(type, method)
                .beforeCallTo("read0()I")
                .calls(FileReads.class, "beforeByteRead", OWN_FD));
      }
    }
    for (String method : List.of("read([B)I", "read([BII)I", "traceReadBytes([BII)I")) {
      hooks.add(
          in(input, method)
              .beforeCallTo("readBytes([BII)I")
              .calls(FileReads.class, "beforeStreamRead", OWN_FD, A2));
    }
    for (String method : List.of("readBytes([BII)I", "traceReadBytes0([BII)I")) {
      hooks.add(
          in(random, method)
              .beforeCallTo("readBytes0([BII)I")
              .calls(FileReads.class, "beforeStreamRead", OWN_FD, A2));
    }
  }

  private void spawns() {
    for (String method : List.of("start()V", "start(Ljdk/internal/vm/ThreadContainer;)V")) {
      hooks.add(
          in("java.lang.Thread", method)
              .beforeCallTo("start0()V")
              .calls(Spawns.class, "thread", receiver()));
    }
    Input[] all = new Input[11];
    for (int at = 0; at < all.length; at++) {
      all[at] = at == 0 ? receiver() : Hook.argument(at - 1);
    }
    hooks.add(
        in("java.lang.ProcessImpl", "<init>([B[BI[BI[B[IZZ)V")
            .beforeCallTo("forkAndExec(I[B[B[BI[BI[B[IZ)I")
            .calls(Spawns.class, "process", all));
  }

  private void uuids() {
    hooks.add(
        in("java.util.UUID", "randomUUID()Ljava/util/UUID;")
            .beforeCallTo("nextBytes([B)V")
            .calls(Uuids.class, "fill", receiver(), A0));
  }

  private void tools() {
    hooks.add(
        in(
                "java.lang.management.ManagementFactory",
                "addMXBean(Ljavax/management/MBeanServer;Ljava/lang/String;Ljava/lang/Object;)V")
            .calls(Diagnostics.class, "serverCreated", A0));
    hooks.add(
        in("jdk.jfr.FlightRecorder", "getFlightRecorder()Ljdk/jfr/FlightRecorder;")
            .beforeCallTo("notifyRecorderInitialized(Ljdk/jfr/FlightRecorder;)V")
            .calls(Diagnostics.class, "recorderCreated"));
    hooks.add(
        in("jdk.internal.vm.VMSupport", "serializeAgentPropertiesToByteArray()[B")
            .beforeCallTo("onlyStrings(Ljava/util/Properties;)Ljava/util/Properties;")
            .calls(Diagnostics.class, "agentProperties", A0));
    String jcmd = "jdk.internal.vm.JcmdVThreadCommands";
    hooks.add(in(jcmd, "printScheduler()[B").calls(Diagnostics.class, "describeScheduler"));
    hooks.add(in(jcmd, "printPollers()[B").calls(Diagnostics.class, "describePollers"));
  }

  private void schedulerBean() {
    String type =
        "com.sun.management.internal.VirtualThreadSchedulerImpls$VirtualThreadSchedulerImpl";
    hooks.add(in(type, "getParallelism()I").calls(Diagnostics.class, "parallelism"));
    hooks.add(in(type, "setParallelism(I)V").calls(Diagnostics.class, "setParallelism", A0));
    hooks.add(in(type, "getPoolSize()I").calls(Diagnostics.class, "poolSize"));
    hooks.add(in(type, "getMountedVirtualThreadCount()I").calls(Diagnostics.class, "mounted"));
    hooks.add(in(type, "getQueuedVirtualThreadCount()J").calls(Diagnostics.class, "queued"));
  }

  /** Each read or write that an application makes passes exactly one of these, once. */
  private void socketCounts() {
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
      hooks.add(in(type, method).calls(Diagnostics.class, "socketOperation"));
    }
  }
}
