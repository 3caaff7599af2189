/**
 * The scheduler's decisions. Nothing here has a thread or reads a clock: callers pass the time in.
 * The numbers are in {@link io.lazyloop.internal.policy.Tuning}, and each class names the promise
 * that it keeps:
 *
 * <ol>
 *   <li>No core idles while work waits.
 *   <li>A thread runs until it waits.
 *   <li>Relief keeps the loops answering, and does not multiply the work in progress.
 *   <li>Resources are bounded as on stock.
 *   <li>Nobody starves.
 * </ol>
 */
package io.lazyloop.internal.policy;
