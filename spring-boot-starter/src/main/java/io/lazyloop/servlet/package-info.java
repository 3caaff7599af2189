/** A servlet filter that refuses overload. It needs no Spring. */
@NullMarked
package io.lazyloop.servlet;

import org.jspecify.annotations.NullMarked;
