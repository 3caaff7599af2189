package com.zaxxer.hikari;

import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** Makes a thread that the table of libraries' I/O threads takes for HikariCP's. */
public final class AdderStandIn implements ThreadFactory {
  public volatile @Nullable Thread made;

  @Override
  public Thread newThread(Runnable task) {
    Thread thread = new Thread(task, "pool:connection-adder");
    made = thread;
    return thread;
  }
}
