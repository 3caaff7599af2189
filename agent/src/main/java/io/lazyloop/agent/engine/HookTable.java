package io.lazyloop.agent.engine;

import static io.lazyloop.agent.engine.Hook.argument;
import static io.lazyloop.agent.engine.Hook.field;
import static io.lazyloop.agent.engine.Hook.in;
import static io.lazyloop.agent.engine.Hook.parameter;
import static io.lazyloop.agent.engine.Hook.receiver;
import static io.lazyloop.agent.engine.Hook.self;

import io.lazyloop.agent.engine.Hook.Input;
import io.lazyloop.internal.io.Backend;
import io.lazyloop.internal.io.Blocking;
import io.lazyloop.internal.io.ChannelUsers;
import io.lazyloop.internal.io.FileReads;
import io.lazyloop.internal.io.FileWrites;
import io.lazyloop.internal.io.Names;
import io.lazyloop.internal.io.Receives;
import io.lazyloop.internal.io.Sends;
import io.lazyloop.internal.io.TemporaryBuffers;
import io.lazyloop.internal.io.Uuids;
import io.lazyloop.internal.io.Waits;
import io.lazyloop.internal.loop.Carrier;
import java.util.ArrayList;
import java.util.List;

/** Every change that the agent makes to the JDK, but for the {@link OptionalHooks}. */
final class HookTable {
  private static final String FD = "Ljava/io/FileDescriptor;";
  private static final String DISPATCHER = "sun.nio.ch.UnixFileDispatcherImpl";
  private static final Input A0 = argument(0);
  private static final Input A1 = argument(1);
  private static final Input A2 = argument(2);
  private static final Input A3 = argument(3);
  private static final Input OWN_FD = field("fd", FD);

  private final List<Hook> hooks = new ArrayList<>();

  private HookTable() {}

  static List<Hook> of(Backend backend, List<Hook> optional) {
    String system = System.getProperty("os.name");
    HookTable table = new HookTable();
    table.threads();
    table.names();
    if (backend != Backend.JDK) {
      table.waits(
          system.equals("Linux")
              ? "sun.nio.ch.EPollSelectorImpl"
              : "sun.nio.ch.KQueueSelectorImpl");
    }
    if (!system.startsWith("Windows")) {
      table.blockingCalls(backend.isLinux());
    }
    if (backend.isLinux()) {
      table.sockets();
      table.channels();
      table.fileChannels();
      table.fileStreams();
      table.uuids();
    }
    table.hooks.addAll(optional);
    return table.hooks;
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
  }

  private void names() {
    for (String type :
        List.of(
            "java.net.InetAddress$PlatformResolver", "java.net.InetAddress$HostsFileResolver")) {
      hooks.add(
          in(
                  type,
                  "lookupByName(Ljava/lang/String;Ljava/net/spi/InetAddressResolver$LookupPolicy;)Ljava/util/stream/Stream;")
              .calls(Names.class, "byName", self(), A0, A1));
      hooks.add(
          in(type, "lookupByAddress([B)Ljava/lang/String;")
              .calls(Names.class, "byAddress", self(), A0));
    }
  }

  private void waits(String selector) {
    String poller = "sun.nio.ch.Poller";
    hooks.add(
        in(poller, "poll(IIJLjava/util/function/BooleanSupplier;)V")
            .calls(Waits.class, "await", A0, A1, A2, A3));
    hooks.add(in(poller, "pollSelector(IJ)V").calls(Waits.class, "awaitSelector", A0, A1));
    hooks.add(in(poller, "stopPoll(II)V").calls(Waits.class, "stop", A0, A1));
    hooks.add(
        in("sun.nio.ch.UnixDispatcher", "close(" + FD + ")V").calls(Waits.class, "forget", A0));
    hooks.add(
        in("sun.nio.ch.DatagramDispatcher", "dup(" + FD + FD + ")V")
            .calls(Waits.class, "forget", A1));
    hooks.add(
        in(selector, "implClose()V")
            .beforeCallTo("closeIntFD(I)V")
            .calls(Waits.class, "forgetNumber", A0));
    hooks.add(
        in(selector, "doSelect(Ljava/util/function/Consumer;J)I")
            .calls(Carrier.class, "spendBudget"));
  }

  private void blockingCalls(boolean hasLazyFiles) {
    hooks.add(in("jdk.internal.misc.Blocker", "begin()Z").calls(Blocking.class, "begin"));
    hooks.add(in("jdk.internal.misc.Blocker", "end(Z)V").calls(Blocking.class, "end"));
    List<String> inPlace =
        new ArrayList<>(
            List.of("readv(" + FD + "JI)J", "writev(" + FD + "JI)J", "lock(" + FD + "ZJJZ)I"));
    if (!hasLazyFiles) {
      inPlace.addAll(
          List.of(
              "read(" + FD + "JI)I",
              "pread(" + FD + "JIJ)I",
              "write(" + FD + "JI)I",
              "pwrite(" + FD + "JIJ)I",
              "force(" + FD + "Z)I"));
      hooks.add(
          in("java.io.FileDescriptor", "sync()V")
              .beforeCallTo("sync0()V")
              .calls(Blocking.class, "inPlace", self()));
    }
    for (String method : inPlace) {
      hooks.add(in(DISPATCHER, method).calls(Blocking.class, "inPlace", A0));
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
    hooks.add(in(type, "beginAccept()" + FD).calls(Carrier.class, "spendBudget"));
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
    hooks.add(
        in(DISPATCHER, "write(" + FD + "JI)I").calls(FileWrites.class, "fromMemory", A0, A1, A2));
    hooks.add(
        in(DISPATCHER, "pwrite(" + FD + "JIJ)I")
            .calls(FileWrites.class, "fromMemoryAt", A0, A1, A2, A3));
    hooks.add(in(DISPATCHER, "force(" + FD + "Z)I").calls(FileWrites.class, "force", A0, A1));
    hooks.add(in("java.io.FileDescriptor", "sync()V").calls(FileWrites.class, "sync", self()));
  }

  /**
   * The streams' own methods are native, so their callers are hooked: those that JFR traces, too.
   */
  private void fileStreams() {
    String input = "java.io.FileInputStream";
    String output = "java.io.FileOutputStream";
    String random = "java.io.RandomAccessFile";
    for (String method : List.of("read()I", "traceRead0()I")) {
      hooks.add(
          in(input, method).beforeCallTo("read0()I").calls(FileReads.class, "oneByte", OWN_FD));
      hooks.add(
          in(random, method).beforeCallTo("read0()I").calls(FileReads.class, "oneByte", OWN_FD));
    }
    for (String method : List.of("read([B)I", "read([BII)I", "traceReadBytes([BII)I")) {
      hooks.add(
          in(input, method)
              .beforeCallTo("readBytes([BII)I")
              .calls(FileReads.class, "intoArray", OWN_FD, A0, A1, A2));
    }
    for (String method : List.of("readBytes([BII)I", "traceReadBytes0([BII)I")) {
      hooks.add(
          in(random, method)
              .beforeCallTo("readBytes0([BII)I")
              .calls(FileReads.class, "intoArray", OWN_FD, A0, A1, A2));
    }
    for (String method : List.of("write(I)V", "traceWrite(IZ)V")) {
      hooks.add(
          in(output, method)
              .beforeCallTo("write(IZ)V")
              .calls(FileWrites.class, "oneByte", OWN_FD, A0));
    }
    for (String method : List.of("write([B)V", "write([BII)V", "traceWriteBytes([BIIZ)V")) {
      hooks.add(
          in(output, method)
              .beforeCallTo("writeBytes([BIIZ)V")
              .calls(FileWrites.class, "fromArray", OWN_FD, A0, A1, A2));
    }
    hooks.add(
        in(random, "implWrite(I)V")
            .beforeCallTo("write0(I)V")
            .calls(FileWrites.class, "oneByte", OWN_FD, A0));
    hooks.add(
        in(random, "implWriteBytes([BII)V")
            .beforeCallTo("writeBytes0([BII)V")
            .calls(FileWrites.class, "fromArray", OWN_FD, A0, A1, A2));
  }

  private void uuids() {
    hooks.add(
        in("java.util.UUID", "randomUUID()Ljava/util/UUID;")
            .beforeCallTo("nextBytes([B)V")
            .calls(Uuids.class, "fill", receiver(), A0));
  }
}
