/** The load generator, and the servers that it measures in other processes. */
package io.lazyloop.testkit.load;
