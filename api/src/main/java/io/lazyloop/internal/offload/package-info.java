/** The queues and threads behind an offload pool. */
@NullMarked
package io.lazyloop.internal.offload;

import org.jspecify.annotations.NullMarked;
