package io.lazyloop.frameworks.harness;

/** A column of the published tables. Where a cell has two figures, the first is stock's. */
enum Column {
  PEAK_RATE("Peak, requests/s"),
  PEAK_RATIO("Peak ratio"),
  FLAT_CPU("Flat out: CPU µs"),
  FLAT_CHEAPER("Flat out: cheaper"),
  FLAT_P99("Flat out: p99 ratio"),
  BUSY_P99("At 60%: p99 ratio"),
  LIGHT_CPU("Light: CPU µs"),
  LIGHT_CHEAPER("Light: cheaper"),
  LIGHT_P99("Light: p99 ratio"),
  QUICK_P99("Quick p99, ms"),
  SLOW_P99("Slow p99, ms"),
  FRESH_RATE("First 5 s, requests/s"),
  FRESH_RATIO("First 5 s: ratio"),
  PROGRAM_CPU("CPU s"),
  PROGRAM_COST("Cost");

  final String heading;

  Column(String heading) {
    this.heading = heading;
  }
}
