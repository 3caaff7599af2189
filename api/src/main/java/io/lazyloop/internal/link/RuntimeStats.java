package io.lazyloop.internal.link;

import io.lazyloop.metrics.DelayHistogram;
import io.lazyloop.metrics.LoopStats;
import java.util.List;
import java.util.Map;

/** The agent's figures, as it reports them to the library. */
public record RuntimeStats(
    String backend,
    List<LoopStats> loops,
    DelayHistogram delays,
    long stalls,
    long stalledNanos,
    long failures) {
  private static final String PREFIX = "runtime";

  /** Asks the agent. Without one there are no loops. */
  public static RuntimeStats read() {
    return FlatRecords.read(PREFIX, RuntimeStats.class, AgentLink.runtimeStats());
  }

  /** The agent's answer to {@link #read}. */
  public Map<String, String> toPairs() {
    return FlatRecords.write(PREFIX, this);
  }
}
