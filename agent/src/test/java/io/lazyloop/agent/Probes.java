package io.lazyloop.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lazyloop.Lane;
import io.lazyloop.internal.link.AgentLink;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.IntSupplier;

/** Small applications for {@link Launch}. Each prints what it finds. */
@SuppressWarnings("ReturnValueIgnored") // the marks in a trace
final class Probes {
  static final int REQUESTS = 1_000;

  private Probes() {}

  public static void main(String[] arguments) throws Exception {
    System.out.println(Probes.class.getDeclaredMethod(arguments[0]).invoke(null));
  }

  private static <T> FutureTask<T> green(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread.startVirtualThread(task);
    return task;
  }

  private static String scheduler() {
    return Thread.currentThread().toString().contains("@lazyloop") ? "lazyloop" : "stock";
  }

  /** Who runs a virtual thread that sleeps, and on how many loops. */
  static String loops() throws Exception {
    String scheduler =
        green(
                () -> {
                  Thread.sleep(1);
                  return scheduler();
                })
            .get();
    Object loops = Handle.forVersion(AgentLink.VERSION).get("loops");
    return loops == null ? scheduler : scheduler + " " + loops;
  }

  static long unloadedClasses() {
    System.gc();
    return ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
  }

  /** What java.base exports or opens to the application, and whether it has native access. */
  static String access() {
    Module own = Probes.class.getModule();
    Module base = Object.class.getModule();
    TreeSet<String> granted = new TreeSet<>();
    for (String name : base.getPackages()) {
      if (base.isExported(name, own)) {
        granted.add(name + (base.isOpen(name, own) ? " open" : ""));
      }
    }
    return granted + " native " + own.isNativeAccessEnabled();
  }

  /** The engine's packages that the application could break into. */
  static List<String> openEngine() {
    Module engine = Handle.forVersion(AgentLink.VERSION).get("startOn").getClass().getModule();
    return engine.getPackages().stream()
        .filter(name -> engine.isOpen(name, Probes.class.getModule()))
        .toList();
  }

  static String libraries() throws Exception {
    var queue = new org.jctools.queues.atomic.MpscAtomicArrayQueue<String>(4);
    var numbers = new org.agrona.collections.IntArrayList();
    try (Lane lane = Lane.builder("own").build()) {
      queue.add(lane.submit(Probes::scheduler).get());
      numbers.addInt(AgentLink.loops());
    }
    return queue.poll() + " " + numbers.getInt(0);
  }

  /** Whether the property came in time. */
  static String ipv4() throws Exception {
    System.setProperty("java.net.preferIPv4Stack", "true");
    return green(
            () -> {
              try (ServerSocketChannel unbound =
                  ServerSocketChannel.open(java.net.StandardProtocolFamily.INET6)) {
                return "IPv6 " + unbound.isOpen();
              } catch (UnsupportedOperationException noIpv6) {
                return "IPv4 only";
              }
            })
        .get();
  }

  static UUID uuid() throws Exception {
    return green(UUID::randomUUID).get();
  }

  /** Serves requests to a platform thread, between two calls that a trace shows. */
  static int requests() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
        Socket served = server.accept()) {
      FutureTask<Long> echo =
          new FutureTask<>(() -> served.getInputStream().transferTo(served.getOutputStream()));
      Thread echoing = Thread.startVirtualThread(echo);
      int answered = 0;
      for (int request = -REQUESTS / 10; request < REQUESTS; request++) {
        if (request == 0) {
          new File("begin-of-requests").exists();
        }
        // A request that came before the server's read would make it try its next reads too.
        while (echoing.getState() != Thread.State.WAITING) {
          Thread.onSpinWait();
        }
        client.getOutputStream().write(new byte[64]);
        answered += client.getInputStream().readNBytes(64).length == 64 && request >= 0 ? 1 : 0;
      }
      new File("end-of-requests").exists();
      client.shutdownOutput();
      echo.get();
      return answered;
    }
  }

  /** On one loop, a child runs before its parent's read returns only if that has unmounted. */
  static int unmountsForPromptReplies() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
        Socket served = server.accept()) {
      served.setTcpNoDelay(true);
      return green(
              () -> {
                int unmounts = 0;
                for (int request = 0; request < REQUESTS; request++) {
                  served.getOutputStream().write(1);
                  FutureTask<Integer> child = green(() -> 1);
                  int read = client.getInputStream().read(new byte[64]);
                  unmounts += read != 1 || child.isDone() ? 1 : 0;
                }
                return unmounts;
              })
          .get();
    }
  }

  /** Makes the kinds of call that use a carrier's buffer, and the common ones very often. */
  static int systemCalls() throws Exception {
    green(
            () -> {
              Process child = new ProcessBuilder("cat").start();
              child.getOutputStream().write(UUID.randomUUID().toString().getBytes(UTF_8));
              child.getOutputStream().close();
              child.getInputStream().readAllBytes();
              return Files.readAllBytes(Path.of("pom.xml"));
            })
        .get();
    return requests();
  }

  /** Whether a socket's write and a device's read reach the agent's handlers. */
  static String handlers() throws Exception {
    return loops()
        + (green(Probes::stackOfFailedWrite).get().contains("Sends") ? " sockets" : "")
        + (deviceReadsReachHandler() ? " files" : "");
  }

  private static String stackOfFailedWrite() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
      OutputStream out = client.getOutputStream();
      client.shutdownOutput();
      out.write(1);
      throw new AssertionError("a write went through after a shutdown");
    } catch (SocketException brokenPipe) {
      return Arrays.toString(brokenPipe.getStackTrace());
    }
  }

  /** The handler polls a device before each read, so about half of the samples find it there. */
  private static boolean deviceReadsReachHandler() throws Exception {
    try (InputStream zeros = new FileInputStream("/dev/zero")) {
      Thread reader = Thread.startVirtualThread(new FutureTask<>(() -> readByteByByte(zeros)));
      for (int samples = 0; samples < 100; Thread.sleep(1)) {
        String stack = Arrays.toString(reader.getStackTrace());
        if (stack.contains("FileReads")) {
          return true;
        }
        samples += stack.contains("FileInputStream.read") ? 1 : 0;
      }
      return false;
    }
  }

  private static int readByteByByte(InputStream in) throws IOException {
    while (in.read() >= 0) {
      Thread.onSpinWait();
    }
    return -1;
  }

  /** The same, and whether a thread that this class makes is converted and still knows itself. */
  @SuppressWarnings("ReferenceEquality") // threads are known by identity
  static String handlersAndThreads() throws Exception {
    FutureTask<Thread> self = new FutureTask<>(() -> isOnCarrier() ? Thread.currentThread() : null);
    Thread thread = new Thread(self);
    thread.start();
    return handlers() + (self.get() == thread ? " threads" : "");
  }

  private static boolean isOnCarrier() {
    return Handle.forVersion(AgentLink.VERSION).get("currentLoop") instanceof IntSupplier loop
        && loop.getAsInt() >= 0;
  }

  /** Runs {@code check} as on a release that is not served. */
  static void checkOnLaterRelease() throws Throwable {
    System.setProperty("java.specification.version", "99");
    Main.main(new String[] {"check", "--hooks"});
  }

  /** The count of platform threads after 10 reads at once, and after 1,000. */
  static String directReads() throws Exception {
    Path file = Files.createTempFile(Path.of("target"), "direct", null);
    ByteBuffer content = ByteBuffer.allocate(1_000 * 4096);
    for (int block = 0; block < 1_000; block++) {
      content.putInt(block * 4096, block);
    }
    Files.write(file, content.array());
    OpenOption direct =
        (OpenOption)
            Class.forName("com.sun.nio.file.ExtendedOpenOption").getField("DIRECT").get(null);
    try (FileChannel channel = FileChannel.open(file, direct)) {
      return threadsAfter(10, channel) + " " + threadsAfter(1_000, channel);
    } catch (UnsupportedOperationException noDirectIo) {
      return "unsupported";
    } finally {
      Files.delete(file);
    }
  }

  private static int threadsAfter(int readers, FileChannel channel) throws Exception {
    CountDownLatch ready = new CountDownLatch(readers);
    List<FutureTask<Integer>> reads = new ArrayList<>();
    for (int block = 0; block < readers; block++) {
      long position = block * 4096L;
      ByteBuffer buffer = ByteBuffer.allocateDirect(8192).alignedSlice(4096).limit(4096);
      reads.add(
          green(
              () -> {
                ready.countDown();
                ready.await();
                channel.read(buffer, position);
                return buffer.getInt(0);
              }));
    }
    for (int block = 0; block < readers; block++) {
      if (reads.get(block).get() != block) {
        throw new AssertionError("wrong bytes in block " + block);
      }
    }
    return Thread.getAllStackTraces().size();
  }
}
