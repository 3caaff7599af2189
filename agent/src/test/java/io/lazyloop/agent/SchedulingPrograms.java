package io.lazyloop.agent;

import io.lazyloop.internal.link.AgentLink;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import javax.management.ObjectName;

/** The applications of {@link SchedulingIT}. Each prints what it finds. */
@SuppressWarnings("FutureReturnValueIgnored")
final class SchedulingPrograms {
  private static final Logger LOGGER = Logger.getLogger("io.lazyloop");
  private static final ExecutorService GREEN = Executors.newVirtualThreadPerTaskExecutor();

  @SuppressWarnings("unused") // It keeps the compiler from dropping the work.
  private static volatile long sink;

  private SchedulingPrograms() {}

  public static void main(String[] arguments) throws Exception {
    System.out.println(SchedulingPrograms.class.getDeclaredMethod(arguments[0]).invoke(null));
  }

  /** What {@code SynchronousQueue} is told before it spins: alone, and with a thread waiting. */
  static Object queuedWorkHint() throws Exception {
    var hint = ForkJoinWorkerThread.class.getDeclaredMethod("hasKnownQueuedWork");
    hint.setAccessible(true);
    return GREEN
        .submit(
            () -> {
              Object alone = hint.invoke(null);
              Thread.startVirtualThread(() -> {});
              return alone + " " + hint.invoke(null);
            })
        .get();
  }

  /**
   * What three computations on one core add to the process's nice value, and what the third passes
   * on. Returns once the lowered carrier has retired.
   */
  static String priorities() throws Exception {
    int usual = nice("thread-self");
    AtomicInteger step = new AtomicInteger();
    var first =
        GREEN.submit(
            () -> {
              step.set(1);
              spinUntil(step, 2);
              return nice("thread-self") - usual;
            });
    spinUntil(step, 1);
    GREEN.submit(() -> spinUntil(step, 2));
    var lowered = new CompletableFuture<Path>();
    var third =
        GREEN.submit(
            () -> {
              while (nice("thread-self") == usual) {
                Thread.onSpinWait();
              }
              lowered.complete(Path.of("/proc/thread-self").toRealPath());
              var ofThread = new FutureTask<>(() -> nice("thread-self") - usual);
              new Thread(ofThread).start();
              Process child = new ProcessBuilder("cat").start();
              int ofChild = nice(Long.toString(child.pid())) - usual;
              child.destroy();
              String missing = "";
              try {
                new ProcessBuilder("no-such-program").start();
              } catch (IOException expected) {
                missing = expected.getClass().getSimpleName();
              }
              int own = nice("thread-self") - usual;
              return "third %d, its thread %d, its process %d, missing program %s"
                  .formatted(own, ofThread.get(), ofChild, missing);
            });
    String ofThird = third.get();
    step.set(2);
    while (Files.exists(lowered.get())) {
      Thread.sleep(5);
    }
    return "first " + first.get() + ", " + ofThird;
  }

  /** Each spins until the third has begun, which a fourth sibling that computes would prevent. */
  static int threeSpinners() {
    AtomicInteger begun = new AtomicInteger();
    for (int child = 1; child <= 3; child++) {
      GREEN.submit(
          () -> {
            begun.incrementAndGet();
            spinUntil(begun, 3);
          });
      spinUntil(begun, child);
    }
    return begun.get();
  }

  private static int nice(String process) throws IOException {
    try (var file = new FileInputStream("/proc/" + process + "/stat")) {
      String line = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
      return Integer.parseInt(line.substring(line.lastIndexOf(')') + 2).split(" ", -1)[16]);
    }
  }

  private static final CompletableFuture<Integer> SETTING = new CompletableFuture<>();

  private static final class Settings {
    static final int VALUE = SETTING.join();
  }

  /** Each thread keeps its carrier until the last has begun. */
  static int crowdBehindAnInitialiser() throws Exception {
    int count = 20;
    CountDownLatch begun = new CountDownLatch(count);
    var read = new CompletableFuture<Integer>();
    for (int i = 0; i < count; i++) {
      new Thread(
              () -> {
                begun.countDown();
                read.complete(Settings.VALUE);
              })
          .start();
    }
    begun.await();
    SETTING.complete(42);
    return read.get();
  }

  /** The order of one round in which no class was passed over for so long that it went first. */
  static List<String> orderOfClasses() throws Exception {
    while (true) {
      List<String> order = new CopyOnWriteArrayList<>();
      Semaphore wakeUp = new Semaphore(0);
      Thread woken =
          Thread.startVirtualThread(
              () -> {
                wakeUp.acquireUninterruptibly();
                order.add("woken");
              });
      while (woken.getState() != Thread.State.WAITING) {
        Thread.sleep(1);
      }
      Thread outside = Thread.ofVirtual().unstarted(() -> order.add("outside"));
      Thread first = Thread.ofVirtual().unstarted(() -> order.add("first child"));
      Thread second = Thread.ofVirtual().unstarted(() -> order.add("second child"));
      AtomicInteger step = new AtomicInteger();
      long start = System.nanoTime();
      Thread.startVirtualThread(
          () -> {
            step.set(1);
            spinUntil(step, 2);
            first.start();
            second.start();
            wakeUp.release();
          });
      spinUntil(step, 1);
      outside.start();
      step.set(2);
      outside.join();
      woken.join();
      first.join();
      second.join();
      if (System.nanoTime() - start < 1_000_000) {
        return order;
      }
    }
  }

  private static long carriers() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("lazyloop-carrier"))
        .count();
  }

  /** The latch opens once the agent's first record is on standard error. */
  private static CountDownLatch firstRecord() {
    CountDownLatch logged = new CountDownLatch(1);
    LOGGER.setFilter(
        record -> {
          Logger.getLogger("").getHandlers()[0].publish(record);
          logged.countDown();
          return false;
        });
    return logged;
  }

  /** How many carriers there are while far more threads than that block. */
  static long blockedOpens() throws Exception {
    CountDownLatch logged = firstRecord();
    Path fifo = Files.createTempDirectory("blocked").resolve("fifo");
    new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor();
    for (int i = 0; i < 30; i++) {
      GREEN.submit(() -> new FileInputStream(fifo.toFile()));
    }
    logged.await();
    Thread.sleep(200);
    long carriers = carriers();
    try (var _ = new RandomAccessFile(fifo.toFile(), "rw")) {
      GREEN.close();
    }
    Files.delete(fifo);
    Files.delete(fifo.getParent());
    return carriers;
  }

  /** Whether a child outlives the time after which a later spare than its parent has retired. */
  static boolean childOfASpare() throws Exception {
    CountDownLatch forked = new CountDownLatch(1);
    AtomicInteger released = new AtomicInteger();
    var child =
        GREEN.submit(
            () -> {
              Process process =
                  new ProcessBuilder("setpriv", "--pdeathsig", "KILL", "sleep", "60").start();
              forked.countDown();
              spinUntil(released, 1);
              return process;
            });
    forked.await();
    GREEN.submit(() -> spinUntil(released, 2));
    while (carriers() < 3) {
      Thread.sleep(10);
    }
    released.set(1);
    Process process = child.get();
    Thread.sleep(300);
    released.set(2);
    while (carriers() > 2) {
      Thread.sleep(50);
    }
    Thread.sleep(500);
    boolean alive = process.isAlive();
    process.destroyForcibly();
    return alive;
  }

  private static void spinUntil(AtomicInteger value, int least) {
    while (value.get() < least) {
      Thread.onSpinWait();
    }
  }

  /** Threads spin until all have begun. Returns how many of them were green. */
  static int spinningPlatformThreads() throws InterruptedException {
    int count = 24;
    AtomicInteger begun = new AtomicInteger();
    AtomicInteger green = new AtomicInteger();
    CountDownLatch ended = new CountDownLatch(count);
    for (int i = 0; i < count; i++) {
      new Thread(
              () -> {
                begun.incrementAndGet();
                spinUntil(begun, count);
                StackTraceElement[] frames = new Throwable().getStackTrace();
                String bottom = frames[frames.length - 1].getClassName();
                green.addAndGet(bottom.equals("java.lang.VirtualThread") ? 1 : 0);
                ended.countDown();
              })
          .start();
    }
    ended.await();
    return green.get();
  }

  /** How many of 40 computing tasks were in progress at once. */
  static int computingBatch() {
    AtomicInteger running = new AtomicInteger();
    AtomicInteger peak = new AtomicInteger();
    for (int i = 0; i < 40; i++) {
      GREEN.execute(
          () -> {
            peak.accumulateAndGet(running.incrementAndGet(), Math::max);
            long value = 1;
            for (int step = 0; step < 20_000_000; step++) {
              value = 31 * value + (value >>> 7);
            }
            sink = value;
            running.decrementAndGet();
          });
    }
    GREEN.close();
    return peak.get();
  }

  /**
   * How many descriptors each loop polls, after one has waited on the second and then the first.
   */
  static List<String> movedDescriptor() throws Exception {
    while (true) {
      try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
          Socket socket = new Socket(listener.getInetAddress(), listener.getLocalPort())) {
        socket.setSoTimeout(1);
        onLoop(1, () -> timeOut(socket));
        // The first loop may have stolen that thread, and then it starts again.
        if (registered().equals(List.of("0", "1"))) {
          for (int waits = 0; waits < 100 && registered().getFirst().equals("0"); waits++) {
            onLoop(0, () -> timeOut(socket));
          }
          return registered();
        }
      }
    }
  }

  private static boolean timeOut(Socket socket) throws Exception {
    try {
      return socket.getInputStream().read() < 0;
    } catch (SocketTimeoutException expected) {
      return true;
    }
  }

  private static void onLoop(int loop, Callable<?> work) throws Exception {
    FutureTask<?> task = new FutureTask<>(work);
    GREEN.execute(() -> AgentLink.startOn(Thread.ofVirtual().unstarted(task), loop));
    task.get();
  }

  private static List<String> registered() throws Exception {
    Object text =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "threadVthreadPollers",
                null,
                null);
    return Pattern.compile("registered = (\\d+)")
        .matcher(text.toString())
        .results()
        .map(found -> found.group(1))
        .toList();
  }

  /** Closes the loop's epoll behind its back, as a careless native library might. */
  @SuppressWarnings("restricted")
  static String brokenPoller() throws Throwable {
    CountDownLatch logged = firstRecord();
    var close =
        Linker.nativeLinker()
            .downcallHandle(
                Linker.nativeLinker().defaultLookup().findOrThrow("close"),
                FunctionDescriptor.ofVoid(ValueLayout.JAVA_INT));
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Thread acceptor = Thread.startVirtualThread(new FutureTask<>(listener::accept));
      while (acceptor.getState() != Thread.State.WAITING) {
        Thread.sleep(1);
      }
      for (File link : new File("/proc/self/fd").listFiles()) {
        if (Files.isSymbolicLink(link.toPath())
            && Files.readSymbolicLink(link.toPath()).toString().contains("eventpoll")) {
          close.invoke(Integer.parseInt(link.getName()));
        }
      }
      GREEN.submit(() -> {}).get();
      logged.await();
      return GREEN.submit(() -> "ran").get();
    }
  }
}
