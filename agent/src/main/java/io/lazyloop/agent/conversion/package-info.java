/**
 * Decides which platform threads become green, and rewrites the code that may run on them. {@link
 * io.lazyloop.agent.threads.Twin} and its package then make each behave as it did on the platform.
 */
package io.lazyloop.agent.conversion;
