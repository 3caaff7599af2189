package io.lazyloop.diagnostics;

import io.lazyloop.Lane;
import io.lazyloop.LaneGroup;
import io.lazyloop.OffloadPool;
import io.lazyloop.metrics.LazyloopMXBean;
import io.lazyloop.metrics.LibraryMXBean;
import io.lazyloop.net.ConnectionPool;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.LogManager;
import javax.management.JMX;
import javax.management.ObjectName;
import jdk.jfr.FlightRecorder;
import jdk.management.VirtualThreadSchedulerMXBean;

/** What the child JVMs run. */
final class Scenarios {
  static final AtomicLong BEATS = new AtomicLong();

  private Scenarios() {}

  public static void main(String[] arguments) throws Exception {
    Thread.ofPlatform().daemon().start(Scenarios::limitLife);
    switch (arguments[0]) {
      case "server" -> server();
      case "beans" -> Beans.print();
      case "monitored" -> {
        Beans.printEventTypes();
        Beans.print();
      }
      case "computing" -> green("odd\nname", () -> compute(1500)).join();
      case "recorded" -> {
        green("worker", () -> compute(1200)).join();
        sleep(1000);
      }
      case "blocked" -> blocked();
      case "pinned" -> pinned();
      case "longComputation" -> stuckAfter(() -> compute(5300));
      case "longPrompt" -> stuckAfter(System.in::read);
      case "untouched" -> chooseManagerAfterStall();
      case "collected" -> Collected.printStallSites();
      case "debugged" -> debugged();
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  /** Ends a hang, and with it the test that reads this JVM's output. */
  private static void limitLife() {
    sleep(55_000);
    Runtime.getRuntime().halt(99);
  }

  /** A lane, a pool, a stall, ten idle readers, and an exchange between the two kinds of thread. */
  private static void server() throws Exception {
    Lane lane = busyLane();
    OffloadPool pool = OffloadPool.io("images").workers(3).build();
    green("stuck", Pin::new);
    ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    Socket[] clients = new Socket[11];
    for (int index = 0; index < clients.length; index++) {
      clients[index] = new Socket(listener.getInetAddress(), listener.getLocalPort());
      Socket served = listener.accept();
      green("reader-" + index, () -> echo(served));
    }
    Lane failing = Lane.builder("payments").group(new LaneGroup(9).named("database")).build();
    ConnectionPool connections =
        ConnectionPool.builder((InetSocketAddress) listener.getLocalSocketAddress()).build();
    System.out.println("ready");
    try {
      while (true) {
        var _ = failing.submit(() -> Integer.parseInt("no number"));
        clients[0].getOutputStream().write(1);
        clients[0].getInputStream().read();
        sleep(1);
      }
    } finally {
      Reference.reachabilityFence(new Object[] {lane, pool, clients, connections});
    }
  }

  private static Void echo(Socket socket) throws IOException {
    for (int read; (read = socket.getInputStream().read()) >= 0; ) {
      socket.getOutputStream().write(read);
    }
    return null;
  }

  /** Two tasks run for good, three are queued, and one is refused. */
  private static Lane busyLane() throws InterruptedException {
    Lane lane = Lane.builder("orders\033[2J").limit(2).queueCapacity(3).build();
    CountDownLatch running = new CountDownLatch(2);
    for (int posted = 1; ; posted++) {
      if (!lane.tryExecute(
          () -> {
            running.countDown();
            sleep(60_000);
          })) {
        return lane;
      }
      if (posted == 2) {
        running.await();
      }
    }
  }

  private static void blocked() {
    green("prompt", System.in::read);
    sleep(1500);
  }

  /** Three threads pin for good, and then the stall reporter must end. */
  private static void pinned() {
    for (int index = 0; index < 3; index++) {
      green("stuck", Pin::new);
    }
    sleep(1000);
    while (Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().equals("lazyloop-stall-reporter"))) {
      sleep(100);
    }
  }

  private static void stuckAfter(Callable<?> ordinary) {
    green("ordinary", ordinary);
    sleep(100);
    green("stuck", Pin::new);
    sleep(6400);
  }

  private static void chooseManagerAfterStall() throws InterruptedException {
    green("worker", () -> compute(1500)).join();
    System.setProperty("java.util.logging.manager", Manager.class.getName());
    System.out.println(LogManager.getLogManager().getClass().getSimpleName() + " is in charge");
  }

  private static void debugged() throws InterruptedException {
    green("heart", Scenarios::beat);
    green("debugged", () -> breakHere(42)).join();
    System.out.println("resumed");
  }

  private static Void beat() {
    while (true) {
      sleep(5);
      BEATS.incrementAndGet();
    }
  }

  static int breakHere(int answer) {
    sleep(1);
    return answer;
  }

  static Void compute(long millis) {
    long end = System.nanoTime() + millis * 1_000_000;
    while (System.nanoTime() - end < 0) {
      Thread.onSpinWait();
    }
    return null;
  }

  static Thread green(String name, Callable<?> work) {
    return Thread.ofVirtual().name(name).start(new FutureTask<>(work));
  }

  static void sleep(long millis) {
    try {
      Thread.sleep(Duration.ofMillis(millis));
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Its constructor parks for good inside a class loader that the JVM has called, and so pinned.
   */
  static final class Pin extends ClassLoader {
    Pin() throws ClassNotFoundException {
      Class.forName("Absent", false, this);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) {
      while (true) {
        LockSupport.park();
      }
    }
  }

  /** Apart, so that the other scenarios load nothing of JMX. */
  static final class Beans {
    static void printEventTypes() {
      FlightRecorder.getFlightRecorder()
          .getEventTypes()
          .forEach(type -> System.out.println(type.getName()));
    }

    static void print() throws Exception {
      Lane lane = busyLane();
      OffloadPool pool = OffloadPool.io("images").workers(3).build();
      for (int index = 0; index < 3; index++) {
        green("stuck", Pin::new);
      }
      var bean =
          JMX.newMXBeanProxy(
              ManagementFactory.getPlatformMBeanServer(),
              new ObjectName(LazyloopMXBean.NAME),
              LazyloopMXBean.class);
      while (bean.getCarriers().stalled() != 3
          || bean.getStallSites().stream()
              .noneMatch(site -> site.kind().equals("pinned") && site.stalls() >= 3)) {
        sleep(20);
      }
      System.out.println("lanes equal " + bean.getLanes().contains(lane.stats()));
      LaneGroup group = new LaneGroup(1);
      try (Lane _ = Lane.builder("grouped").group(group).build()) {
        var library =
            JMX.newMXBeanProxy(
                ManagementFactory.getPlatformMBeanServer(),
                new ObjectName(LibraryMXBean.NAME),
                LibraryMXBean.class);
        System.out.println("groups equal " + library.getGroups().contains(group.stats()));
      }
      System.out.println("pools equal " + bean.getPools().contains(pool.stats()));
      System.out.println(
          "reliefs " + bean.getLoops().stream().mapToLong(loop -> loop.reliefs()).sum());
      System.out.println(bean.getStallSites());
      System.out.println(bean.getThreadCounts());

      var scheduler = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
      System.out.println(scheduler);
      scheduler.setParallelism(scheduler.getParallelism());
      for (int size : new int[] {0, 5, 1}) {
        try {
          scheduler.setParallelism(size);
          System.out.println(size + ": now " + scheduler.getParallelism());
        } catch (RuntimeException refused) {
          System.out.println(size + ": " + refused);
        }
      }
      System.out.println("met " + spinUntilAllMeet(scheduler, 16));
      // Spares for threads that compute come slowly, so most of these must wait.
      for (int index = 0; index < 50; index++) {
        green("hog", () -> compute(5000));
      }
      System.out.println("queued " + scheduler.getQueuedVirtualThreadCount());
    }
  }

  /** With two slots, so many would be let in only after minutes. */
  private static int spinUntilAllMeet(VirtualThreadSchedulerMXBean scheduler, int count) {
    scheduler.setParallelism(2 * count);
    AtomicInteger arrived = new AtomicInteger();
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int index = 0; index < count; index++) {
        executor.execute(
            () -> {
              for (arrived.incrementAndGet(); arrived.get() < count; ) {
                Thread.onSpinWait();
              }
            });
      }
    }
    scheduler.setParallelism(2);
    return arrived.get();
  }

  /** Green threads that do nothing but allocate, and so spend their slices behind the collector. */
  static final class Collected {
    private static volatile Object[] kept = {};

    /** Makes each full collection take a while. */
    private static Object[] chain = {};

    static void printStallSites() throws Exception {
      var bean =
          JMX.newMXBeanProxy(
              ManagementFactory.getPlatformMBeanServer(),
              new ObjectName(LazyloopMXBean.NAME),
              LazyloopMXBean.class);
      for (int link = 0; link < 600_000; link++) {
        chain = new Object[] {chain};
      }
      for (int index = 0; index < 4; index++) {
        green("allocator", Collected::allocateForEver);
      }
      for (int collection = 0; collection < 40; collection++) {
        System.gc();
        sleep(20);
      }
      bean.getStallSites()
          .forEach(
              site -> System.out.println(site.stalls() + " " + site.kind() + " " + site.frame()));
    }

    private static Void allocateForEver() {
      while (true) {
        allocate();
        sleep(20);
      }
    }

    private static void allocate() {
      for (long start = System.nanoTime(); System.nanoTime() - start < 30_000_000; ) {
        kept = new Object[500_000 + kept.length % 2];
      }
    }
  }

  /** An application's own choice of log manager. */
  public static final class Manager extends LogManager {}
}
