package io.lazyloop.metrics;

import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import java.util.List;

/**
 * What the runtime is doing. The agent registers it with the platform MBean server; without the
 * agent there is none.
 *
 * {@snippet :
 * LazyloopMXBean runtime = JMX.newMXBeanProxy(
 *     ManagementFactory.getPlatformMBeanServer(),
 *     new ObjectName(LazyloopMXBean.NAME),
 *     LazyloopMXBean.class);
 * }
 */
public interface LazyloopMXBean {
  /** The bean's object name. */
  String NAME = "io.lazyloop:type=Runtime";

  /** {@return what polls the sockets, as the option {@code backend} names it} */
  String getBackend();

  /** {@return the loops, by index} */
  List<LoopStats> getLoops();

  /** {@return the platform threads that run green threads} */
  CarrierStats getCarriers();

  /** {@return the lanes that have not terminated, by name; names need not be unique} */
  List<LaneStats> getLanes();

  /** {@return the open offload pools, the agent's own included, by name} */
  List<OffloadPool.Stats> getPools();

  /** {@return what the option {@code threads} made of the platform threads; empty if it is off} */
  List<ThreadCount> getThreadCounts();

  /** {@return where green threads have kept a carrier for long, the worst first} */
  List<StallSite> getStallSites();
}
