package io.lazyloop.frameworks.harness;

/**
 * What the clients of one run saw.
 *
 * @param p99Millis leaves out the slow requests of a mixed load, as the median does
 * @param slowP99Millis is of those slow requests, or 0 if there were none
 */
record Answers(
    long count,
    double perSecond,
    double p50Millis,
    double p99Millis,
    double slowP99Millis,
    long errors) {}
