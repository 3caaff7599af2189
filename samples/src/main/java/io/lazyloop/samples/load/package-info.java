/** The load generator and the server harness that the demo and the benchmarks share. */
package io.lazyloop.samples.load;
