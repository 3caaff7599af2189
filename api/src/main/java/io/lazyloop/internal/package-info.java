/** What several parts of the library share, such as checks of arguments and tasks' futures. */
@NullMarked
package io.lazyloop.internal;

import org.jspecify.annotations.NullMarked;
