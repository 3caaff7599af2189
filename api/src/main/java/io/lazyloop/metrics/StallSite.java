package io.lazyloop.metrics;

/**
 * A method in which green threads were found to keep their carrier for long. The figures come from
 * samples about 10 ms apart: they may miss a shorter stall, and the last 10 ms of any.
 *
 * @param kind {@code computing}, {@code pinned} or {@code blocked}
 * @param frame the innermost stack frame outside the JDK, as first seen
 * @param stalls the stalls seen here
 * @param totalNanos their time in all, those that still last included
 * @param longestNanos the longest of them
 */
public record StallSite(
    String kind, String frame, long stalls, long totalNanos, long longestNanos) {}
