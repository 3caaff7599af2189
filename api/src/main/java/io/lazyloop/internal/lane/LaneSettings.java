package io.lazyloop.internal.lane;

import io.lazyloop.Quotas;

/**
 * The checked settings of a new lane, as {@link io.lazyloop.LaneBuilder} describes them.
 *
 * @param deadlineNanos 0 for no deadline
 */
public record LaneSettings(
    String name,
    int limit,
    int queueCapacity,
    Quotas quotas,
    long deadlineNanos,
    int quantum,
    int burst,
    int rank) {}
