package io.lazyloop.agent.diagnostics;

import io.lazyloop.LaneGroup;
import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import io.lazyloop.internal.io.Io;
import io.lazyloop.metrics.CarrierStats;
import io.lazyloop.metrics.DelayHistogram;
import io.lazyloop.metrics.LazyloopMXBean;
import io.lazyloop.metrics.LibraryMXBean;
import io.lazyloop.metrics.LoopStats;
import io.lazyloop.metrics.StallSite;
import io.lazyloop.metrics.ThreadCount;
import io.lazyloop.net.ConnectionPool;
import java.lang.System.Logger.Level;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import javax.management.StandardMBean;
import javax.management.openmbean.ArrayType;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;

/**
 * Both MXBeans. JMX derives its open types from an interface, but cannot call into the engine's
 * module, which exports nothing. So this class calls its own getters, and converts their results.
 */
final class RuntimeBean extends StandardMBean implements LazyloopMXBean {
  private static final AtomicBoolean REGISTERED = new AtomicBoolean();

  private RuntimeBean(Class<? extends LibraryMXBean> view) {
    super(view, true);
  }

  /** Runs inside the application's first call for the platform server, so it throws nothing. */
  static void registerOnce(Object server) {
    if (REGISTERED.getAndSet(true)) {
      return;
    }
    try {
      MBeanServer beans = (MBeanServer) server;
      beans.registerMBean(
          new RuntimeBean(LazyloopMXBean.class), new ObjectName(LazyloopMXBean.NAME));
      beans.registerMBean(new RuntimeBean(LibraryMXBean.class), new ObjectName(LibraryMXBean.NAME));
    } catch (JMException | RuntimeException refused) {
      Log.LOGGER.log(Level.WARNING, "lazyloop cannot register its MXBean", refused);
    }
  }

  @Override
  public String getBackend() {
    return Io.backend().optionName();
  }

  @Override
  public List<LoopStats> getLoops() {
    return Readings.loops();
  }

  @Override
  public DelayHistogram getSchedulingDelays() {
    return Readings.delays();
  }

  @Override
  public CarrierStats getCarriers() {
    return Readings.carriers();
  }

  @Override
  public List<LaneStats> getLanes() {
    return Readings.library().lanes();
  }

  @Override
  public List<OffloadPool.Stats> getPools() {
    return Readings.library().pools();
  }

  @Override
  public List<LaneGroup.Stats> getGroups() {
    return Readings.library().groups();
  }

  @Override
  public List<ConnectionPool.Stats> getConnectionPools() {
    return Readings.library().connectionPools();
  }

  @Override
  public List<ThreadCount> getThreadCounts() {
    return Readings.threadCounts();
  }

  @Override
  public List<StallSite> getStallSites() {
    return StallSites.ALL.worstFirst();
  }

  @Override
  public Object getAttribute(String name) throws AttributeNotFoundException, ReflectionException {
    for (MBeanAttributeInfo attribute : getMBeanInfo().getAttributes()) {
      if (attribute.getName().equals(name)) {
        try {
          return toOpen(
              LazyloopMXBean.class.getMethod("get" + name).invoke(this),
              (OpenType<?>) attribute.getDescriptor().getFieldValue(JMX.OPEN_TYPE_FIELD));
        } catch (ReflectiveOperationException | OpenDataException failed) {
          throw new ReflectionException(failed);
        }
      }
    }
    throw new AttributeNotFoundException("No such attribute: " + name);
  }

  @Override
  public AttributeList getAttributes(String[] names) {
    AttributeList values = new AttributeList();
    for (String name : names) {
      try {
        values.add(new Attribute(name, getAttribute(name)));
      } catch (JMException ignored) {
        // By this method's contract, what cannot be read is left out.
      }
    }
    return values;
  }

  private static Object toOpen(Object value, OpenType<?> type)
      throws ReflectiveOperationException, OpenDataException {
    if (type instanceof ArrayType<?> array) {
      List<?> list = (List<?>) value;
      CompositeData[] rows = new CompositeData[list.size()];
      for (int index = 0; index < rows.length; index++) {
        rows[index] = (CompositeData) toOpen(list.get(index), array.getElementOpenType());
      }
      return rows;
    }
    if (type instanceof CompositeType composite) {
      Map<String, Object> items = new HashMap<>();
      for (RecordComponent component : value.getClass().getRecordComponents()) {
        String name = component.getName();
        items.put(name, toOpen(component.getAccessor().invoke(value), composite.getType(name)));
      }
      return new CompositeDataSupport(composite, items);
    }
    return value;
  }
}
