/** The real JVM and kernel under the scheduler, where the tests put a simulated machine. */
package io.lazyloop.internal.machine;
