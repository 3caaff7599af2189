/** The tuner's search for the best concurrency, and its view of lanes and pools. */
@NullMarked
package io.lazyloop.internal.tuner;

import org.jspecify.annotations.NullMarked;
