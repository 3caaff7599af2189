/** Micrometer meters that come and go with what they measure. Only the binder loads this. */
@NullMarked
package io.lazyloop.internal.meters;

import org.jspecify.annotations.NullMarked;
