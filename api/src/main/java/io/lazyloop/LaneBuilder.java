package io.lazyloop;

import static java.util.Objects.requireNonNull;

import io.lazyloop.internal.Checks;
import io.lazyloop.internal.lane.LaneCore;
import io.lazyloop.internal.lane.LaneSettings;
import io.lazyloop.internal.link.AgentLink;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a new lane, from {@link Lane#builder}. A value out of range throws {@link
 * IllegalArgumentException}.
 */
public final class LaneBuilder {
  private final String name;
  private int limit = 256;
  private int queueCapacity = 1024;
  private Quotas quotas = Quotas.NONE;
  private long deadlineNanos;
  private long targetDelayNanos;
  private long timeLimitNanos;
  private @Nullable UnaryOperator<Runnable> decorator;
  private @Nullable LaneGroup group;
  private int quantum = 8;
  private int rank;
  private int burst;

  /** The last setting given that has a meaning only in a group. */
  private @Nullable String groupSetting;

  LaneBuilder(String name) {
    this.name = Checks.notBlank(name, "a lane's name");
  }

  /**
   * Sets how much work may run at once. The default is 256.
   *
   * @param slots at least 1
   * @return this builder
   */
  public LaneBuilder limit(int slots) {
    limit = Checks.atLeast(1, slots, "limit");
    return this;
  }

  /**
   * Sets the limit to so many slots for each loop; without the agent, for each processor. The slots
   * are pooled, because threads move between loops.
   *
   * @param slots at least 1
   * @return this builder
   */
  public LaneBuilder limitPerLoop(int slots) {
    long total = (long) Checks.atLeast(1, slots, "limitPerLoop") * AgentLink.loops();
    return limit(Math.clamp(total, 1, Integer.MAX_VALUE));
  }

  /**
   * Sets how much work may wait for a slot. The default is 1,024.
   *
   * @param places 0 or more
   * @return this builder
   */
  public LaneBuilder queueCapacity(int places) {
    queueCapacity = Checks.atLeast(0, places, "queueCapacity");
    return this;
  }

  /**
   * Sets how long accepted work may wait before it is dropped. Work that has started is left alone.
   * By default there is no deadline.
   *
   * @param maxDelay more than zero
   * @return this builder
   */
  public LaneBuilder deadline(Duration maxDelay) {
    deadlineNanos = timerNanos(maxDelay, "deadline");
    return this;
  }

  /**
   * Makes the lane refuse a standing queue, and let a burst through. Once work has kept waiting
   * longer than the target, the lane refuses as {@linkplain LaneRejectedException.Reason#EXPIRED
   * expired} what has waited longer than that: half of it in the medium band, and a quarter in the
   * low one. It logs when this begins and ends. By default there is no target.
   *
   * <p>Under the agent, the wait includes the time before the calling thread got to run, also for
   * the deadline. So call the lane first thing, on the thread that has received the request.
   *
   * @param target more than zero; 50 ms suits most services
   * @return this builder
   */
  public LaneBuilder targetDelay(Duration target) {
    targetDelayNanos = timerNanos(target, "targetDelay");
    return this;
  }

  /**
   * Sets how long a task may run. After that it is interrupted and counts as failed, and its future
   * fails with a {@link java.util.concurrent.TimeoutException}. It keeps its slot until it has
   * really ended. Follow-ups, and callers that entered, have no time limit, which is also the
   * default.
   *
   * @param maxRunTime more than zero
   * @return this builder
   */
  public LaneBuilder timeLimit(Duration maxRunTime) {
    timeLimitNanos = timerNanos(maxRunTime, "timeLimit");
    return this;
  }

  /**
   * Sets a hook that carries context, such as a logger's MDC or a trace, into tasks and follow-ups.
   * The posting thread calls it, and the lane runs what it returns in the task's place.
   *
   * @param decorator wraps a task in something that runs it once, on the same thread
   * @return this builder
   */
  public LaneBuilder taskDecorator(UnaryOperator<Runnable> decorator) {
    this.decorator = requireNonNull(decorator, "decorator");
    return this;
  }

  /**
   * Sets the bands' cumulative {@link Quotas}. By default each band may fill the whole queue.
   *
   * @param low percent of the queue that any band may use
   * @param medium further percent that medium and high may use
   * @param high the rest of 100
   * @return this builder
   */
  public LaneBuilder quotas(int low, int medium, int high) {
    quotas = new Quotas(low, medium, high);
    return this;
  }

  /**
   * Makes the lane share a group's slots.
   *
   * @param group the group to join
   * @return this builder
   */
  public LaneBuilder group(LaneGroup group) {
    this.group = requireNonNull(group, "group");
    return this;
  }

  /**
   * Sets the lane's share of its group under deficit round robin. The default is 8.
   *
   * @param admissions per round; at least 1
   * @return this builder
   */
  public LaneBuilder quantum(int admissions) {
    quantum = Checks.atLeast(1, admissions, "quantum");
    groupSetting = "quantum";
    return this;
  }

  /**
   * Caps the credit that the lane saves while it is quiet. The default is four quanta.
   *
   * @param admissions the most in one turn; at least the quantum
   * @return this builder
   */
  public LaneBuilder burst(int admissions) {
    burst = Checks.atLeast(1, admissions, "burst");
    groupSetting = "burst";
    return this;
  }

  /**
   * Sets the lane's place in its group under strict priority. The default is 0.
   *
   * @param rank higher goes first
   * @return this builder
   */
  public LaneBuilder rank(int rank) {
    this.rank = rank;
    groupSetting = "rank";
    return this;
  }

  /**
   * {@return a new, open lane} Its tasks get the caller's context class loader.
   *
   * @throws IllegalStateException if it has a quantum, burst or rank, but no group
   */
  public Lane build() {
    if (group == null && groupSetting != null) {
      throw new IllegalStateException(
          "lane " + name + ": " + groupSetting + " has no effect without a group");
    }
    var settings =
        new LaneSettings(
            name,
            limit,
            queueCapacity,
            quotas,
            deadlineNanos,
            targetDelayNanos,
            timeLimitNanos,
            decorator,
            Thread.currentThread().getContextClassLoader(),
            quantum,
            checkedBurst(),
            rank);
    return new Lane(new LaneCore(settings, group == null ? null : group.dispatcher));
  }

  /** The range is halved, because differences of nanoTime values must not overflow. */
  private static long timerNanos(Duration time, String what) {
    return Math.min(Checks.positiveNanos(time, what), Long.MAX_VALUE / 2);
  }

  private int checkedBurst() {
    return burst == 0
        ? Math.clamp(4L * quantum, 1, Integer.MAX_VALUE)
        : Checks.atLeast(quantum, burst, "burst, with a quantum of " + quantum + ",");
  }
}
