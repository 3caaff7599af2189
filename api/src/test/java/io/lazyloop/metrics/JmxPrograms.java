package io.lazyloop.metrics;

import io.lazyloop.Lane;
import io.lazyloop.LaneGroup;
import io.lazyloop.OffloadPool;
import io.lazyloop.internal.Alarm;
import io.lazyloop.net.Connection;
import io.lazyloop.net.ConnectionPool;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;

/** Programs that {@link LibraryBeanTest} runs, each in a JVM of its own. */
final class JmxPrograms {
  private JmxPrograms() {}

  private static void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(50);
    }
  }

  private static boolean hasTimerThread() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().equals("lazyloop-timer"));
  }

  /** Uses the library first, and logging and JMX only later. */
  static final class LateServer {
    public static void main(String[] args) throws Exception {
      ObjectName name;
      MBeanServer server;
      LaneGroup group = new LaneGroup(3).named("database");
      try (Lane lane = Lane.builder("orders").group(group).build();
          OffloadPool pool = OffloadPool.io("images").build();
          ConnectionPool connections =
              ConnectionPool.builder(InetSocketAddress.createUnresolved("localhost", 1)).build()) {
        await(() -> Alarm.TIMER.getCompletedTaskCount() >= 2); // The first look has ended.
        System.out.println("servers " + MBeanServerFactory.findMBeanServer(null).size());
        System.setProperty("java.util.logging.manager", Manager.class.getName());
        System.out.println("manager " + LogManager.getLogManager().getClass().getSimpleName());

        MBeanServer own = MBeanServerFactory.createMBeanServer();
        server = ManagementFactory.getPlatformMBeanServer();
        name = new ObjectName(LibraryMXBean.NAME);
        await(() -> server.isRegistered(name));
        LibraryMXBean bean = JMX.newMXBeanProxy(server, name, LibraryMXBean.class);
        System.out.println("in another server " + own.isRegistered(name));
        System.out.println("attributes " + server.getMBeanInfo(name).getAttributes().length);
        System.out.println("lanes " + bean.getLanes().equals(List.of(lane.stats())));
        System.out.println("groups " + bean.getGroups().equals(List.of(group.stats())));
        System.out.println("pools " + bean.getPools().equals(List.of(pool.stats())));
        System.out.println(
            "connections " + bean.getConnectionPools().equals(List.of(connections.stats())));
      }
      await(() -> !server.isRegistered(name) && !hasTimerThread());
      try (Lane _ = Lane.builder("again").build()) {
        await(() -> server.isRegistered(name));
      }
    }
  }

  /** An application's own choice of log manager. */
  public static final class Manager extends LogManager {}

  /** Runs with no module but {@code java.base}. */
  static final class BareRuntime {
    public static void main(String[] args) throws Exception {
      try (Lane lane = Lane.builder("orders").build()) {
        System.out.println(lane.submit(() -> "ran").get());
        System.out.println("thread " + hasTimerThread());
      }
    }
  }

  /**
   * Deploys two applications that have used a connection and never close their lanes, and drops
   * them.
   */
  static final class Undeployed {
    public static void main(String[] args) throws Exception {
      MBeanServer server = ManagementFactory.getPlatformMBeanServer();
      ObjectName all = new ObjectName("io.lazyloop:*");
      List<ClassLoader> loaders = new ArrayList<>(List.of(deploy(), deploy()));
      await(() -> server.queryNames(all, null).size() == 2);
      System.gc();
      for (ObjectName name : server.queryNames(all, null).stream().sorted().toList()) {
        System.out.println(name + " " + ((Object[]) server.getAttribute(name, "Lanes")).length);
      }
      var dropped = loaders.stream().map(WeakReference::new).toList();
      loaders.clear();
      await(
          () -> {
            System.gc();
            return dropped.stream().allMatch(loader -> loader.refersTo(null))
                && server.queryNames(all, null).isEmpty()
                && !hasTimerThread();
          });
    }

    private static ClassLoader deploy() throws Exception {
      List<URL> path = new ArrayList<>();
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        path.add(Path.of(entry).toUri().toURL());
      }
      var loader =
          new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
      Thread.currentThread().setContextClassLoader(loader);
      Class.forName(Application.class.getName(), true, loader);
      Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
      return loader;
    }
  }

  static final class Application {
    static final Lane LANE = Lane.builder("forgotten").build();

    static {
      try (var node = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        Connection.open((InetSocketAddress) node.getLocalSocketAddress(), Duration.ofSeconds(30))
            .close();
      } catch (IOException e) {
        throw new AssertionError(e);
      }
    }

    private Application() {}
  }
}
