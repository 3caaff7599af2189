package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A thread is made to wait while its bytes are in its carrier's buffer, and another connection is
 * served meanwhile. A wait for a monitor can unmount it on any release, and a wait for a class's
 * initialiser from JDK 26.
 */
@EnabledOnOs(OS.LINUX)
class CarrierBuffersIT {
  /** No other copy in the program has this length. */
  private static final int HELD_BYTES = 4242;

  @ParameterizedTest
  @CsvSource({"write, initialiser", "write, monitor", "read, initialiser", "read, monitor"})
  void aConnectionKeepsItsOwnBytes(String call, String obstacle, @TempDir Path folder)
      throws Exception {
    String patch =
        JdkPatch.flag(folder, "java.base", "jdk.internal.misc.Unsafe", passingTheGateAtEachCopy());
    // Only the interpreter unmounts for an initialiser. Early relief would change the carrier.
    Launch launch =
        Launch.withAgent("strict=true,loops=1,stall=100ms")
            .flags(patch, "-Xint", "--add-reads=java.base=ALL-UNNAMED")
            .flags("-Xbootclasspath/a:target/test-classes");
    assertThat(launch.run(TwoConnections.class.getName(), call, obstacle).quietly())
        .isEqualTo("waited in the agent true, first [1], second [2]");
  }

  private static ClassTransform passingTheGateAtEachCopy() {
    return ClassTransform.transformingMethodBodies(
        (code, element) -> {
          boolean copies =
              element instanceof InvokeInstruction call && call.name().equalsString("copyMemory0");
          if (copies) {
            passGate(code, "beforeCopy");
          }
          code.with(element);
          if (copies) {
            passGate(code, "afterCopy");
          }
        });
  }

  private static void passGate(CodeBuilder code, String method) {
    Label other = code.newLabel();
    code.lload(code.parameterSlot(4)).loadConstant((long) HELD_BYTES).lcmp().ifne(other);
    code.invokestatic(ClassDesc.of(Gate.class.getName()), method, ConstantDescs.MTD_void);
    code.labelBinding(other);
  }

  /** What the JDK's copies of that length call. */
  public static final class Gate {
    // Written by the main thread, before it starts the first connection's thread.
    static volatile Runnable beforeCopy = () -> {};
    static volatile Runnable afterCopy = () -> {};

    private Gate() {}

    public static void beforeCopy() {
      beforeCopy.run();
    }

    public static void afterCopy() {
      afterCopy.run();
    }
  }

  /** The program. Each connection carries copies of its own number. */
  public static final class TwoConnections {
    private static final Object MONITOR = new Object();
    private static final CountDownLatch OBSTRUCTED = new CountDownLatch(1);
    private static final CountDownLatch AT_THE_GATE = new CountDownLatch(1);
    private static final Semaphore CLEARED = new Semaphore(0);

    /** Written by the first connection's thread. */
    private static volatile boolean waitedInTheAgent;

    private TwoConnections() {}

    private static final class Initialiser {
      static {
        obstruct();
      }

      static void await() {}
    }

    public static void main(String[] arguments) throws Exception {
      boolean writes = arguments[0].equals("write");
      boolean onMonitor = arguments[1].equals("monitor");
      Thread.ofPlatform()
          .start(onMonitor ? TwoConnections::holdMonitor : () -> Initialiser.await());
      OBSTRUCTED.await();
      if (writes) {
        Gate.afterCopy = () -> waitAtTheGate(onMonitor);
      } else {
        Gate.beforeCopy = () -> waitAtTheGate(onMonitor);
      }
      FutureTask<String> first = transfer(writes, 1, HELD_BYTES);
      AT_THE_GATE.await();
      String second = transfer(writes, 2, HELD_BYTES + 1).get();
      CLEARED.release();
      System.out.printf(
          "waited in the agent %s, first %s, second %s", waitedInTheAgent, first.get(), second);
    }

    private static void holdMonitor() {
      synchronized (MONITOR) {
        obstruct();
      }
    }

    private static void obstruct() {
      OBSTRUCTED.countDown();
      CLEARED.acquireUninterruptibly();
    }

    private static void waitAtTheGate(boolean onMonitor) {
      if (!Thread.currentThread().isVirtual()) {
        return;
      }
      waitedInTheAgent = Arrays.toString(new Throwable().getStackTrace()).contains("IoInternals");
      AT_THE_GATE.countDown();
      if (onMonitor) {
        synchronized (MONITOR) {
          return;
        }
      }
      Initialiser.await();
    }

    /** A virtual thread serves one end. The result lists the values that arrived. */
    private static FutureTask<String> transfer(boolean greenWrites, int number, int length) {
      FutureTask<String> arrived =
          new FutureTask<>(
              () -> {
                InetAddress loopback = InetAddress.getLoopbackAddress();
                try (ServerSocket listener = new ServerSocket(0, 1, loopback);
                    Socket writer = new Socket(loopback, listener.getLocalPort());
                    Socket reader = listener.accept()) {
                  byte[] sent = new byte[length];
                  Arrays.fill(sent, (byte) number);
                  byte[] received = new byte[length];
                  on(greenWrites, new FutureTask<>(() -> write(writer, sent)));
                  on(
                      !greenWrites,
                      new FutureTask<>(
                          () -> reader.getInputStream().readNBytes(received, 0, length)));
                  TreeSet<Byte> values = new TreeSet<>();
                  for (byte value : received) {
                    values.add(value);
                  }
                  return values.toString();
                }
              });
      Thread.ofPlatform().start(arrived);
      return arrived;
    }

    private static int write(Socket socket, byte[] bytes) throws IOException {
      socket.getOutputStream().write(bytes);
      return bytes.length;
    }

    private static void on(boolean green, FutureTask<Integer> call) throws Exception {
      (green ? Thread.ofVirtual() : Thread.ofPlatform()).start(call);
      call.get();
    }
  }
}
