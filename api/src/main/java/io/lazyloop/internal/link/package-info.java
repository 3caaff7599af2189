/** How the library finds the agent, and reports its lanes and pools to it or to JMX. */
@NullMarked
package io.lazyloop.internal.link;

import org.jspecify.annotations.NullMarked;
