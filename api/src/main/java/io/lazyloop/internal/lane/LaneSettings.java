package io.lazyloop.internal.lane;

import io.lazyloop.Quotas;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The checked settings of a new lane, as {@link io.lazyloop.LaneBuilder} describes them.
 *
 * @param deadlineNanos 0 for no deadline
 * @param targetDelayNanos 0 if the lane does not refuse by delay
 * @param timeLimitNanos 0 for no time limit
 */
public record LaneSettings(
    String name,
    int limit,
    int queueCapacity,
    Quotas quotas,
    long deadlineNanos,
    long targetDelayNanos,
    long timeLimitNanos,
    @Nullable UnaryOperator<Runnable> decorator,
    @Nullable ClassLoader classLoader,
    int quantum,
    int burst,
    int rank) {}
