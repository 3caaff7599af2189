/**
 * The queues and threads behind an offload pool. This package knows neither the public types nor
 * the metrics.
 */
@NullMarked
package io.lazyloop.internal.offload;

import org.jspecify.annotations.NullMarked;
