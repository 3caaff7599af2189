package io.lazyloop.frameworks.harness;

/** What the clients of one run saw. */
record Answers(long count, double perSecond, double p50Millis, double p99Millis, long errors) {}
