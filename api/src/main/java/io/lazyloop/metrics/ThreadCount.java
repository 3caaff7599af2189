package io.lazyloop.metrics;

/**
 * How many of the platform threads that were started met one fate under the option {@code threads}.
 *
 * @param outcome {@code green}, or {@code platform:} and the reason why they stayed there
 * @param started how many have been started
 */
public record ThreadCount(String outcome, long started) {}
