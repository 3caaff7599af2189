package io.lazyloop.metrics;

import io.lazyloop.LaneGroup;
import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import io.lazyloop.net.ConnectionPool;
import java.util.List;

/**
 * What the lanes, groups and pools are doing. Each list is sorted by name, and names need not be
 * unique.
 *
 * <p>Without the agent, the library registers this bean within about a second of there being both a
 * platform MBean server and something to list, and removes it when there is nothing. It never
 * creates that server. The agent registers one bean for all copies of the library, for good.
 */
public interface LibraryMXBean {
  /**
   * The bean's object name. Without the agent, copies of the library in further class loaders add
   * {@code ,copy=2} and so on.
   */
  String NAME = "io.lazyloop:type=Library";

  /** {@return the lanes that have not terminated} */
  List<LaneStats> getLanes();

  /** {@return the groups that have such a lane} */
  List<LaneGroup.Stats> getGroups();

  /** {@return the open offload pools, the agent's own included} */
  List<OffloadPool.Stats> getPools();

  /** {@return the open connection pools} */
  List<ConnectionPool.Stats> getConnectionPools();
}
