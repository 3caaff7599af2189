/** The runtime's counters, as {@link io.lazyloop.metrics.LazyloopMXBean} gives them. */
@NullMarked
package io.lazyloop.metrics;

import org.jspecify.annotations.NullMarked;
