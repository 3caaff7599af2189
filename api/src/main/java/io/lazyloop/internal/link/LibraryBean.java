package io.lazyloop.internal.link;

import static java.lang.invoke.MethodType.methodType;

import io.lazyloop.LaneGroup;
import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import io.lazyloop.internal.WeakCalls;
import io.lazyloop.metrics.LibraryMXBean;
import io.lazyloop.net.ConnectionPool;
import java.lang.management.ManagementFactory;
import java.lang.ref.Cleaner;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import javax.management.DynamicMBean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import javax.management.StandardMBean;
import org.jspecify.annotations.Nullable;

/**
 * The MXBean of this copy of the library. The server holds it weakly, so that an application which
 * is undeployed with a lane still open can be unloaded. Only {@link JmxWatch} calls the static
 * methods, under its monitor, and so writes the static field.
 */
final class LibraryBean implements LibraryMXBean {
  /** Keeps the registered bean's handler alive. */
  private record Registration(InvocationHandler handler, Cleaner.Cleanable removal) {}

  private static @Nullable Registration registration;

  private LibraryBean() {}

  /** Registers the bean, unless that is done or there is no platform server yet. */
  static void register() {
    if (registration != null) {
      return;
    }
    try {
      for (MBeanServer server : MBeanServerFactory.findMBeanServer(null)) {
        if (server.isRegistered(new ObjectName(ManagementFactory.RUNTIME_MXBEAN_NAME))) {
          registration = registerWith(server);
          return;
        }
      }
    } catch (JMException refused) {
      throw new IllegalStateException("lazyloop cannot register its MXBean", refused);
    }
  }

  static void unregister() {
    Registration ended = registration;
    registration = null;
    if (ended != null) {
      try {
        ended.removal().clean();
      } catch (RuntimeException alreadyGone) {
        // Anyone may unregister a bean, and some containers remove all of them as they stop.
      }
    }
  }

  private static Registration registerWith(MBeanServer server) throws JMException {
    DynamicMBean bean = new StandardMBean(new LibraryBean(), LibraryMXBean.class, true);
    InvocationHandler handler =
        (_, method, arguments) -> {
          try {
            return method.invoke(bean, arguments);
          } catch (InvocationTargetException thrown) {
            throw thrown.getTargetException();
          }
        };
    Object weakBean =
        Proxy.newProxyInstance(
            ClassLoader.getPlatformClassLoader(),
            new Class<?>[] {DynamicMBean.class},
            WeakCalls.to(
                handler,
                InvocationHandler.class,
                "invoke",
                methodType(Object.class, Object.class, Method.class, Object[].class)));
    ObjectName name = registerUnderFreeName(server, weakBean);
    Runnable removal =
        WeakCalls.task(server, MBeanServer.class, "unregisterMBean", name, ObjectName.class);
    return new Registration(handler, Cleaner.create().register(handler, removal));
  }

  private static ObjectName registerUnderFreeName(MBeanServer server, Object bean)
      throws JMException {
    for (int copy = 1; ; copy++) {
      try {
        ObjectName name = new ObjectName(copy == 1 ? NAME : NAME + ",copy=" + copy);
        return server.registerMBean(bean, name).getObjectName();
      } catch (InstanceAlreadyExistsException taken) {
        // Another class loader has its own copy of the library.
      }
    }
  }

  private static LibraryStats read() {
    return LibraryStats.merge(List.of(LibraryStats.from(Registry.SOURCE.get())));
  }

  @Override
  public List<LaneStats> getLanes() {
    return read().lanes();
  }

  @Override
  public List<LaneGroup.Stats> getGroups() {
    return read().groups();
  }

  @Override
  public List<OffloadPool.Stats> getPools() {
    return read().pools();
  }

  @Override
  public List<ConnectionPool.Stats> getConnectionPools() {
    return read().connectionPools();
  }
}
