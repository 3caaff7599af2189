package io.lazyloop.jmh;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Runs a benchmark's work on threads of the kind under test; JMH's own are platform threads. */
@State(Scope.Benchmark)
public class Crew {
  /** The work of one member of the crew. */
  interface Job {
    void run(int member) throws Exception;
  }

  @Param("virtual")
  public String threads = "virtual";

  ThreadFactory factory() {
    return switch (threads) {
      case "virtual" -> Thread.ofVirtual().factory();
      case "platform" -> Thread.ofPlatform().daemon().factory();
      default -> throw new IllegalArgumentException("threads is virtual or platform: " + threads);
    };
  }

  /** Returns when all members have finished, or throws as soon as one fails. */
  void run(int members, Job job) {
    ThreadFactory factory = factory();
    var done = new CompletableFuture<Boolean>();
    var running = new AtomicInteger(members);
    for (int i = 0; i < members; i++) {
      int member = i;
      Runnable body =
          () -> {
            try {
              job.run(member);
              if (running.decrementAndGet() == 0) {
                done.complete(true);
              }
            } catch (Throwable e) {
              done.completeExceptionally(e);
            }
          };
      factory.newThread(body).start();
    }
    done.join();
  }
}
