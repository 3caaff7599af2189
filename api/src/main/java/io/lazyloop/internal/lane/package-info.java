/**
 * How lanes work inside. A {@code Gate} makes a {@code Job} of each call. A {@code LaneCore} gives
 * it one of its {@code Slots}, or keeps it in its {@code PendingJobs} until there is one, unless
 * its {@code Expiry} or its {@code Lifecycle} drops it first. The {@code Dispatcher} has the lock
 * and the worker threads, which the lanes of a group share. Public methods take that lock
 * themselves; the others need it, unless they say otherwise.
 */
@NullMarked
package io.lazyloop.internal.lane;

import org.jspecify.annotations.NullMarked;
