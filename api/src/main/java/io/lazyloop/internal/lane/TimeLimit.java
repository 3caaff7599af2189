package io.lazyloop.internal.lane;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Interrupts a lane's tasks that run for too long. A task that starts later never times out sooner,
 * so one alarm for the oldest is enough. The alarm rings on the JDK's delay thread, because tasks
 * that compute can keep a virtual thread from running. The dispatcher's lock guards all fields.
 */
public final class TimeLimit {
  private final LaneCore lane;
  private final long nanos;
  private final SequencedSet<Job> running = new LinkedHashSet<>();
  private @Nullable CompletableFuture<Boolean> alarm;

  TimeLimit(LaneCore lane, long nanos) {
    this.lane = lane;
    this.nanos = nanos;
  }

  void watch(Job job) {
    job.expiresAtNanos = System.nanoTime() + nanos;
    running.add(job);
    if (alarm == null) {
      setAlarm(running.getFirst().expiresAtNanos - System.nanoTime());
    }
  }

  void unwatch(Job job) {
    running.remove(job);
  }

  /** Lets go of the alarm, which would otherwise keep a terminated lane reachable. */
  void stop() {
    if (alarm != null) {
      alarm.complete(false);
    }
  }

  public TimeoutException exceeded() {
    return new TimeoutException(
        "lane " + lane.name() + ": the task ran past the time limit of " + Duration.ofNanos(nanos));
  }

  private void setAlarm(long delayNanos) {
    CompletableFuture<Boolean> next = new CompletableFuture<>();
    // The action comes first. Added to an alarm that had rung, it would run here, under the lock.
    var _ =
        next.thenAccept(
            rang -> {
              if (rang) {
                lane.dispatcher.underLock(this::interruptOverdue);
              }
            });
    if (lane.tryStartTimer(
        () -> {
          var _ = next.completeOnTimeout(true, delayNanos, NANOSECONDS);
        })) {
      alarm = next;
    }
  }

  private void interruptOverdue() {
    alarm = null;
    while (!running.isEmpty()) {
      long leftNanos = running.getFirst().expiresAtNanos - System.nanoTime();
      if (leftNanos > 0) {
        setAlarm(leftNanos);
        return;
      }
      Job job = running.removeFirst();
      job.timedOut = true;
      job.markedFailed = true;
      job.interruptIfRunning();
      lane.callBack(() -> job.failFuture(exceeded()));
    }
  }
}
