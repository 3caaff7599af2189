package io.lazyloop.metrics;

import java.util.List;

/**
 * What the runtime is doing. The agent registers it with the platform MBean server; without the
 * agent there is only a {@link LibraryMXBean}.
 *
 * {@snippet :
 * LazyloopMXBean runtime = JMX.newMXBeanProxy(
 *     ManagementFactory.getPlatformMBeanServer(),
 *     new ObjectName(LazyloopMXBean.NAME),
 *     LazyloopMXBean.class);
 * }
 */
public interface LazyloopMXBean extends LibraryMXBean {
  /** The bean's object name. */
  String NAME = "io.lazyloop:type=Runtime";

  /** {@return what polls the sockets, as the option {@code backend} names it} */
  String getBackend();

  /** {@return the loops, by index} */
  List<LoopStats> getLoops();

  /** {@return how long green threads have waited to run} */
  DelayHistogram getSchedulingDelays();

  /** {@return the platform threads that run green threads} */
  CarrierStats getCarriers();

  /** {@return what the option {@code threads} made of the platform threads; empty if it is off} */
  List<ThreadCount> getThreadCounts();

  /** {@return where green threads have kept a carrier for long, the worst first} */
  List<StallSite> getStallSites();
}
