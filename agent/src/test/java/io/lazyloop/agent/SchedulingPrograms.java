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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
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
   * Waits for a computing carrier's long time slice, a loop's short one beside it, and the usual
   * one afterwards. Returns whether a child of the computing thread had the usual one.
   */
  static boolean timeSlices() throws Exception {
    long usual = timeSliceOf(Path.of("/proc/thread-self"));
    AtomicInteger step = new AtomicInteger();
    var child = new CompletableFuture<Process>();
    var hog =
        GREEN.submit(
            () -> {
              spinUntil(step, 1);
              child.complete(new ProcessBuilder("cat").start());
              spinUntil(step, 2);
              return null;
            });
    awaitTimeSlices(slices -> slices.containsAll(List.of(3_500_000L, 100_000L)));
    step.set(1);
    long ofChild = timeSliceOf(Path.of("/proc/" + child.get().pid()));
    child.get().destroy();
    step.set(2);
    hog.get();
    awaitTimeSlices(slices -> slices.equals(Set.of(usual)));
    return ofChild == usual;
  }

  /** Keeps the loop turning until the carriers' time slices are as wanted. */
  private static void awaitTimeSlices(Predicate<Set<Long>> wanted) throws Exception {
    Set<Long> slices = new HashSet<>();
    while (!wanted.test(slices)) {
      slices.clear();
      GREEN.submit(() -> {}).get();
      for (File task : new File("/proc/self/task").listFiles()) {
        try {
          if (Files.readString(task.toPath().resolve("comm")).startsWith("lazyloop-carrie")) {
            slices.add(timeSliceOf(task.toPath()));
          }
        } catch (IOException ended) {
          // The thread has ended since the listing.
        }
      }
      Thread.sleep(5);
    }
  }

  private static long timeSliceOf(Path task) throws IOException {
    String statistics = Files.readString(task.resolve("sched"));
    return Long.parseLong(statistics.replaceFirst("(?s).*se.slice\\s*:\\s*(\\d+).*", "$1"));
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
      GREEN.submit(listener::accept);
      GREEN.submit(() -> {}).get();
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
