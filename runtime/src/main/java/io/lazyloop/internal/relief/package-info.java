/**
 * What keeps the loops answering when slices are long. The JVM cannot preempt a green thread, so a
 * <em>spare</em> carrier takes over a loop that a slice stalls, which is <em>relief</em>. A
 * <em>long runner</em> is a thread that is expected to stall a loop; it waits for one of as many
 * <em>compute slots</em> as there are loops.
 */
package io.lazyloop.internal.relief;
