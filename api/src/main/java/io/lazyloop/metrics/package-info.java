/** The counters of the library and the runtime, for JMX and Micrometer. */
@NullMarked
package io.lazyloop.metrics;

import org.jspecify.annotations.NullMarked;
