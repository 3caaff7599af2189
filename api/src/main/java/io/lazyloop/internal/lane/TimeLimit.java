package io.lazyloop.internal.lane;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.Alarm;
import io.lazyloop.internal.Threads;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.concurrent.TimeoutException;

/**
 * Interrupts a lane's tasks that run for too long. A task that starts later never times out sooner,
 * so one alarm for the oldest is enough. It rings on the timer's own thread, because tasks that
 * compute can keep a virtual thread from running. So it must not wait for the lane's lock, and this
 * object's monitor guards the running jobs.
 */
final class TimeLimit {
  final Alarm alarm = new Alarm(Runnable::run, this::interruptOverdue);

  private final SequencedSet<Job> running = new LinkedHashSet<>();
  private final long nanos;

  TimeLimit(long nanos) {
    this.nanos = nanos;
  }

  synchronized void watch(Job job) {
    job.expiresAtNanos = System.nanoTime() + nanos;
    running.add(job);
    alarm.ensureSet(nanos);
  }

  /** From its return on, the job is not interrupted. */
  synchronized void unwatch(Job job) {
    running.remove(job);
  }

  void failFuture(Job job) {
    String limit = ": the task ran past the time limit of " + Duration.ofNanos(nanos);
    job.task.fail(new TimeoutException("lane " + job.lane.name() + limit));
  }

  private synchronized long interruptOverdue() {
    while (!running.isEmpty()) {
      long leftNanos = running.getFirst().expiresAtNanos - System.nanoTime();
      if (leftNanos > 0) {
        return leftNanos;
      }
      Job job = running.removeFirst();
      job.timedOut = true;
      requireNonNull(job.thread).interrupt();
      Threads.start("time-limit", () -> failFuture(job));
    }
    return Alarm.NEVER;
  }
}
