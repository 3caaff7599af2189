/**
 * Backpressure for programs on virtual threads. Start at {@link io.lazyloop.Lane}. Everything here
 * works with and without the agent.
 */
package io.lazyloop;
