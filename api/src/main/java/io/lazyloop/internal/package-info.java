/** Checks of arguments, and a count of unfinished work, which several parts of the library use. */
@NullMarked
package io.lazyloop.internal;

import org.jspecify.annotations.NullMarked;
