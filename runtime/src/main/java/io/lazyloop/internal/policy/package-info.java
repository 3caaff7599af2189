/**
 * The scheduler's numbers, and what it remembers of threads, descriptors and loops. Nothing here
 * has a thread or reads a clock.
 */
package io.lazyloop.internal.policy;
