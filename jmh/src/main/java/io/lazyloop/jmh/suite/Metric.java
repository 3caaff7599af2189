package io.lazyloop.jmh.suite;

/** A kind of figure. */
enum Metric {
  CPU_PER_REQUEST("CPU, µs/request"),
  USER_CPU_PER_REQUEST("CPU outside the kernel, µs/request"),
  CPU_PER_OPERATION("CPU, ns/op"),
  CPU_PER_THREAD("CPU, ns/thread"),
  TIME_PER_OPERATION("time, ns/op"),
  ALLOCATION("allocated, B/op"),
  MEMORY("live memory, B each"),
  P50("p50, ms"),
  P99("p99, ms"),
  QUICK_P99("p99 of quick requests, ms"),
  SLOW_P99("p99 of slow requests, ms"),
  THROUGHPUT("requests/s"),
  GOODPUT("goodput, requests/s");

  final String label;

  Metric(String label) {
    this.label = label;
  }

  boolean higherIsBetter() {
    return this == THROUGHPUT || this == GOODPUT;
  }
}
