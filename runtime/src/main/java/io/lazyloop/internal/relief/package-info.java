/**
 * What keeps the loops answering when slices are long. The JVM cannot preempt a green thread, so a
 * <em>spare</em> carrier takes over a loop that a slice stalls, which is <em>relief</em>. {@code
 * Watchdog} says when.
 */
package io.lazyloop.internal.relief;
