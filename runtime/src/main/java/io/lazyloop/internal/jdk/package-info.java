/** What the scheduler asks of the JVM beyond its public API. */
package io.lazyloop.internal.jdk;
