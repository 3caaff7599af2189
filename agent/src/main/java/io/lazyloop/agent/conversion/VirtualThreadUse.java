package io.lazyloop.agent.conversion;

import io.lazyloop.agent.jdk.LiveThreads;
import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.agent.threads.Twin;

/**
 * Whether the application runs its work on green threads. Some libraries' threads do not know whom
 * they will serve, and a thread cannot be converted once it runs. So they go by what the
 * application has shown when they start.
 */
final class VirtualThreadUse {
  /** Whether a class has asked its framework for virtual threads. Set for good by its loader. */
  private static volatile boolean annotationSeen;

  private VirtualThreadUse() {}

  /** Quarkus and Micronaut start their event loops before they make their executors. */
  static void noteClass(ConstantPool pool) {
    if (pool.hasText("Lio/smallrye/common/annotation/RunOnVirtualThread;")
        || (pool.hasText("Lio/micronaut/scheduling/annotation/ExecuteOn;")
            && (pool.hasText("blocking") || pool.hasText("virtual")))) {
      annotationSeen = true;
    }
  }

  static boolean isEvident() {
    return annotationSeen
        || ThreadAccess.isVirtual(Thread.currentThread())
        || Twin.aliveCount() > 0
        || LiveThreads.hasVirtualThreadExecutor();
  }
}
