package io.lazyloop.internal.lane;

import io.lazyloop.Quotas;
import io.lazyloop.internal.TaskDecorator;
import java.util.concurrent.Executor;

/**
 * The checked settings of a new lane, as {@link io.lazyloop.LaneBuilder} describes them.
 *
 * @param deadlineNanos 0 for no deadline
 * @param timeLimitNanos 0 for no time limit
 * @param timerStarter runs, in place, each call that may start a thread for one of those
 */
public record LaneSettings(
    String name,
    int limit,
    int queueCapacity,
    Quotas quotas,
    long deadlineNanos,
    long timeLimitNanos,
    TaskDecorator decorator,
    int quantum,
    int burst,
    int rank,
    Executor timerStarter) {}
